import type { Collation, Document } from '@tailrace/core';
import type { Db } from 'mongodb';
import type { Token } from '../position/token.js';

/**
 * How long the server waits for a change before it sends an empty reply. `caughtUp` on an idle source waits for one.
 */
export const QUIET_REPLY_MS = 500;
/**
 * Events are decoded this many at a time, so that they are freed before the garbage collector would have to move them.
 */
export const SLICE = 250;
export const SLICE_BYTES = 256 * 1024;

/** Runs a read of the source, other than the cursor's own. */
export type Ask = <T>(read: (signal: AbortSignal) => Promise<T>) => Promise<T>;

/** What a cursor asks the server for. */
export interface StreamQuery {
  /** The options of the `$changeStream` stage. */
  readonly stage: Document;
  /** The stages that follow it. */
  readonly pipeline: readonly Document[];
  readonly collation: Collation | undefined;
  /** After a reply with events, it asks again without waiting. An empty reply then shows at once that no more follow. */
  readonly confirmsEnds?: boolean;
}

/**
 * Adds the stage that splits a change over 16 MB. The strict Stable API refuses that stage, so such a client goes
 * without it, and fails only on a change of that size.
 */
export function withSplitStage(db: Db, query: StreamQuery): StreamQuery {
  if (db.client.options.serverApi?.strict) return query;
  return { ...query, pipeline: [...query.pipeline, { $changeStreamSplitLargeEvent: {} }] };
}

/** An event's undecoded bytes, or the resume token of an empty reply. */
export type Entry = Buffer | Token;

/** What the watchdog and `SourceWait` can see of a cursor's replies. */
export interface CursorActivity {
  /** A counter that rises with each event or reply, including empty replies. */
  readonly replies: number;
  /** The token of the last reply, if that was empty. */
  readonly token: Token | undefined;
  /** The cursor has stopped asking the server for more, because its consumer is behind. */
  readonly isPaused: boolean;
  /** It has looked up documents for events that have not been taken yet. */
  readonly holdsImages?: boolean;
}

/**
 * One cursor on the server. It reads ahead without decoding, so the server fills the next batch while the last is
 * handled.
 */
export interface ServerCursor extends CursorActivity {
  /**
   * Returns the next entries. When none are left, it throws the cursor's error, or returns `undefined` if the cursor
   * ended without one. It also returns `undefined` on abort.
   *
   * It gives one slice of a reply, or with `'all'` every entry that has arrived. The cursor no longer counts what has
   * been taken against the memory budget, and an event's bytes may be a view that keeps its whole slice in memory.
   */
  take(signal: AbortSignal, amount?: 'slice' | 'all'): Promise<Entry[] | undefined>;
  /** Never rejects, but may wait a long time for a dead server. */
  close(): Promise<void>;
}
