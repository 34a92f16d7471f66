// Decides how a scan shares the handler with live changes.

/** A page should take the handler about this long, since live changes wait for it. */
const PAGE_MS = 100;
const GROWTH = 4;
/** While live changes have a backlog, they get this many times the time that the last page took. */
const LIVE_SHARE = 4;
/** How long live changes wait for a page that is being read, at least and at most. */
const HOLD_MS = { least: 1000, most: 16_000 };

export interface Pace {
  /** The most rows to ask for. */
  readonly rows: number;
  /** How long live changes may wait for the next page before it is given up. */
  readonly holdMs: number;
  /** How long waiting live changes go first, before the next page is read. */
  readonly liveMs: number;
}

/**
 * A read has at most half of `pageSize` rows. One half can then be stored as handled while the other is delivered, and
 * a crash repeats no more than `pageSize` rows.
 */
export function mostRowsOf(pageSize: number): number {
  return Math.max(1, Math.floor(pageSize / 2));
}

/** It begins with few rows, because nothing is known of the handler's speed yet. */
export function firstPace(pageSize: number): Pace {
  return { rows: Math.min(10, mostRowsOf(pageSize)), holdMs: HOLD_MS.least, liveMs: PAGE_MS };
}

export function paceAfterPage(
  pace: Pace,
  pageSize: number,
  { size, readMs, handleMs }: { size: number; readMs: number; handleMs: number },
): Pace {
  const fitting = Math.floor((size * PAGE_MS) / Math.max(handleMs, 1));
  // A page with few rows, or one that the model has only queued, says little about larger ones.
  const wanted = handleMs > PAGE_MS ? fitting : Math.max(pace.rows, Math.min(fitting, size * GROWTH));
  return {
    rows: Math.max(1, Math.min(wanted, mostRowsOf(pageSize))),
    holdMs: Math.min(Math.max(HOLD_MS.least, 2 * readMs), HOLD_MS.most),
    liveMs: LIVE_SHARE * (readMs + handleMs),
  };
}

/** The next read gets longer, or a server that is always this slow would never finish one. */
export function paceAfterTimeout({ rows, holdMs }: Pace): Pace {
  return { rows: Math.ceil(rows / 2), holdMs: Math.min(2 * holdMs, HOLD_MS.most), liveMs: LIVE_SHARE * holdMs };
}
