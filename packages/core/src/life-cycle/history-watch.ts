import { AbortScope } from '../async/abort.js';
import { Checkpoints } from '../capabilities/checkpoints.js';
import { History } from '../capabilities/history.js';
import { Positions } from '../capabilities/source.js';
import type { Capable } from '../capabilities/capability.js';
import type { LifeCycle } from './life-cycle.js';

const TICK_MS = 1000;
/** A younger position is not checked. */
const LEAST_LAG_MS = 3000;
const LONGEST_INTERVAL_MS = 60_000;
const CHECK_TIMEOUT_MS = 10_000;
/** If the history ends within a third of the lag before a position, that position is in its oldest quarter. */
const MARGIN_OF_LAG = 1 / 3;

/**
 * Warns when a position is in the oldest quarter of the source's history. It asks whether a stream could begin a little
 * before that position, which takes no privilege. It asks nothing while the subscription keeps up.
 */
export class HistoryWatch {
  readonly #life: LifeCycle;
  readonly #feed: Capable;
  readonly #history: History;
  #nextCheckAt = 0;
  #warned = false;
  #pausedAt: number | undefined;

  /** It lasts as long as the subscription. */
  static start(life: LifeCycle, feed: Capable): void {
    const history = feed.capability(History);
    if (!history || life.lifetime.aborted) return;
    const watch = new HistoryWatch(life, feed, history);
    const timer = setInterval(() => void watch.#tick(), TICK_MS).unref();
    life.lifetime.addEventListener('abort', () => clearInterval(timer), { once: true });
  }

  private constructor(life: LifeCycle, feed: Capable, history: History) {
    this.#life = life;
    this.#feed = feed;
    this.#history = history;
  }

  async #tick(): Promise<void> {
    if (performance.now() < this.#nextCheckAt) return;
    const { partitions, state } = this.#life.status();
    // A paused standby has no partition whose lag would show, so the length of the pause counts as its lag.
    this.#pausedAt = state === 'paused' ? (this.#pausedAt ?? performance.now()) : undefined;
    const pausedMs = this.#pausedAt === undefined ? 0 : performance.now() - this.#pausedAt;
    const lagMs = Math.max(pausedMs, ...partitions.map((partition) => partition.lagMs));
    if (lagMs < LEAST_LAG_MS) {
      this.#warned = false;
      return;
    }

    this.#nextCheckAt = Infinity;
    using deadline = new AbortScope(this.#life.lifetime).abortAfter(CHECK_TIMEOUT_MS);
    // A failure of the source or the store is reported by the code that depends on them.
    await this.#check(state === 'paused' || state === 'starting', deadline.signal).catch(() => {});
    this.#nextCheckAt = performance.now() + Math.min(lagMs / 20, LONGEST_INTERVAL_MS);
  }

  /** An idle process reads the stored positions, because another process may have moved them. */
  async #check(isIdle: boolean, signal: AbortSignal): Promise<void> {
    const { id, source, durable } = this.#life.definition;
    const stored = isIdle && durable ? this.#feed.capability(Checkpoints) : undefined;
    const { partitions = [] } =
      (stored ? await stored.describe({ id, signal, notify() {} }) : this.#life.status()) ?? {};
    const positions = this.#feed.capability(Positions)!;
    const time = Math.min(...partitions.map(({ position }) => positions.timeOf(position).getTime()));
    const lagMs = Date.now() - time;
    if (lagMs < LEAST_LAG_MS) return;

    const marginMs = Math.round(lagMs * MARGIN_OF_LAG);
    const isLow = !(await this.#history.reaches({ source, signal }, new Date(time - marginMs)));
    if (isLow && !this.#warned && !signal.aborted)
      this.#life.notify({ type: 'history-low', time: new Date(time), marginMs });
    this.#warned = isLow;
  }
}
