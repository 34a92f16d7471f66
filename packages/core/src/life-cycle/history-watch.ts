import { AbortScope, onAbort } from '../async/abort.js';
import { Checkpoints } from '../capabilities/checkpoints.js';
import { History } from '../capabilities/history.js';
import { Positions } from '../capabilities/source.js';
import type { Capable } from '../capabilities/capability.js';
import type { FeedSource } from '../contracts/definition.js';
import type { LifeCycle } from './life-cycle.js';
import { onEachTick } from './ticks.js';

/** A younger position is not checked. */
const LEAST_LAG_MS = 3000;
const LONGEST_INTERVAL_MS = 60_000;
const CHECK_TIMEOUT_MS = 10_000;
/** If the history ends within a third of the lag before a position, that position is in its oldest quarter. */
const MARGIN_OF_LAG = 1 / 3;
/** After a check, the watch rests this long for each subscription in it. That bounds the reads of the store. */
const REST_MS = 20;
/** A tick looks at no more subscriptions than this, in turn, so that it never holds up the event loop. */
const MOST_IN_TICK = 100;

interface Watched {
  readonly life: LifeCycle;
  nextCheckAt: number;
  hasWarned: boolean;
  pausedAt: number | undefined;
}

interface Lagging {
  readonly watched: Watched;
  /** The time of its oldest position. */
  readonly time: number;
  readonly marginMs: number;
}

const watches = new WeakMap<Capable, HistoryWatch>();

/**
 * Warns when a position is in the oldest quarter of the source's history. It asks whether a stream could begin a little
 * before that position, which takes no privilege. It asks nothing while the subscriptions keep up.
 *
 * The subscriptions of a feed have one history, so one answer serves many: if it reaches a time, it reaches every later one.
 */
export class HistoryWatch {
  readonly #feed: Capable;
  readonly #history: History;
  readonly #watched = new Set<Watched>();
  /** Aborted when the last subscription has ended. */
  readonly #active = new AbortScope();
  #restsUntil = 0;
  #failures = 0;

  /** Watches the subscription for as long as it lasts. */
  static start(life: LifeCycle, feed: Capable): void {
    const history = feed.capability(History);
    if (!history || life.lifetime.aborted) return;
    if (!watches.has(feed)) watches.set(feed, new HistoryWatch(feed, history));
    watches.get(feed)!.#add(life);
  }

  private constructor(feed: Capable, history: History) {
    this.#feed = feed;
    this.#history = history;
    onEachTick(() => void this.#tick(), this.#active.signal);
  }

  #add(life: LifeCycle): void {
    const watched: Watched = { life, nextCheckAt: 0, hasWarned: false, pausedAt: undefined };
    this.#watched.add(watched);
    onAbort(life.lifetime, () => {
      this.#watched.delete(watched);
      if (this.#watched.size > 0) return;
      watches.delete(this.#feed);
      this.#active.abort();
    });
  }

  async #tick(): Promise<void> {
    if (performance.now() < this.#restsUntil) return;
    const turn = [...this.#watched].slice(0, MOST_IN_TICK);
    for (const watched of turn) if (this.#watched.delete(watched)) this.#watched.add(watched);
    const due = turn.filter(isDue);
    if (due.length === 0) return;

    this.#restsUntil = Infinity;
    using reading = new AbortScope(this.#active.signal).abortAfter(CHECK_TIMEOUT_MS);
    // A failure of the source or the store is reported by the code that depends on them.
    const found = await Promise.all(due.map((watched) => this.#lagging(watched, reading.signal).catch(() => [])));
    const lagging = found.flat();
    if (lagging.length > 0) await this.#check(lagging).catch(() => this.#failures++);
    this.#restsUntil = performance.now() + Math.min(due.length * REST_MS, LONGEST_INTERVAL_MS);
  }

  /** An idle process reads the stored positions, because another process may have moved them. */
  async #lagging(watched: Watched, signal: AbortSignal): Promise<Lagging[]> {
    const { id, durable } = watched.life.definition;
    const status = watched.life.status();
    const isIdle = status.state === 'paused' || status.state === 'starting';
    const stored = isIdle && durable ? this.#feed.capability(Checkpoints) : undefined;
    const { partitions = [] } = (stored ? await stored.describe({ id, signal, notify() {} }) : status) ?? {};
    const positions = this.#feed.capability(Positions)!;
    const time = Math.min(...partitions.map(({ position }) => positions.timeOf(position).getTime()));
    const lagMs = Date.now() - time;
    return lagMs < LEAST_LAG_MS ? [] : [{ watched, time, marginMs: Math.round(lagMs * MARGIN_OF_LAG) }];
  }

  /** Finds the first position that is safe by bisection. It begins with the oldest, which usually is. */
  async #check(lagging: Lagging[]): Promise<void> {
    lagging.sort((a, b) => a.time - b.time);
    // A failure may lie with the collections that were asked about, so the next check asks about another subscription's.
    const { source } = lagging[this.#failures % lagging.length]!.watched.life.definition;
    let [low, high] = [0, lagging.length];
    for (let at = 0; low < high; at = Math.floor((low + high) / 2)) {
      if (await this.#isSafe(lagging[at]!, source)) high = at;
      else low = at + 1;
    }
    for (const [at, { watched, time, marginMs }] of lagging.entries()) {
      report(watched, at < low ? { time: new Date(time), marginMs } : undefined);
    }
  }

  async #isSafe({ time, marginMs }: Lagging, source: FeedSource): Promise<boolean> {
    using deadline = new AbortScope(this.#active.signal).abortAfter(CHECK_TIMEOUT_MS);
    return await this.#history.reaches({ source, signal: deadline.signal }, new Date(time - marginMs));
  }
}

/** Reports only a change. `low` is set if the position is close to the end of the history. */
function report(watched: Watched, low: { time: Date; marginMs: number } | undefined): void {
  if (watched.hasWarned === (low !== undefined) || watched.life.lifetime.aborted) return;
  watched.hasWarned = low !== undefined;
  watched.life.notify(low ? { type: 'history-low', ...low } : { type: 'history-sufficient' });
}

/** Whether the subscription lags, and has not been checked lately. If so, this also sets the time of its next check. */
function isDue(watched: Watched): boolean {
  const now = performance.now();
  if (now < watched.nextCheckAt) return false;
  const { partitions, state } = watched.life.status();
  // A paused standby has no partition whose lag would show, so the length of the pause counts as its lag.
  watched.pausedAt = state === 'paused' ? (watched.pausedAt ?? now) : undefined;
  const lagMs = Math.max(now - (watched.pausedAt ?? now), ...partitions.map((partition) => partition.lagMs));
  if (lagMs < LEAST_LAG_MS) report(watched, undefined);
  else watched.nextCheckAt = now + Math.min(lagMs / 20, LONGEST_INTERVAL_MS);
  return lagMs >= LEAST_LAG_MS;
}
