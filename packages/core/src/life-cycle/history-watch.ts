import { AbortScope } from '../async/abort.js';
import { Checkpoints } from '../capabilities/checkpoints.js';
import { History } from '../capabilities/history.js';
import { Positions } from '../capabilities/source.js';
import type { Feed } from '../contracts/feed.js';
import type { LifeCycle } from './life-cycle.js';

const TICK_MS = 1000;
/** A position that is younger needs no look. */
const LEAST_LAG_MS = 3000;
const LONGEST_REST_MS = 60_000;
const LONGEST_LOOK_MS = 10_000;
/** A margin of a third of the lag is a quarter of all the history. */
const MARGIN_OF_LAG = 1 / 3;

/**
 * Warns when a position is in the last quarter of the source's history. It asks whether a stream could begin a little
 * before that position, which any user may, and asks nothing while the subscription keeps up.
 */
export class HistoryWatch {
  readonly #life: LifeCycle;
  readonly #feed: Feed;
  readonly #history: History;
  #nextLook = 0;
  #warned = false;
  #pausedAt: number | undefined;

  /** It lasts as long as the subscription. */
  static start(life: LifeCycle, feed: Feed): void {
    const history = feed.capability(History);
    if (!history || life.lifetime.aborted) return;
    const watch = new HistoryWatch(life, feed, history);
    const timer = setInterval(() => void watch.#tick(), TICK_MS).unref();
    life.lifetime.addEventListener('abort', () => clearInterval(timer), { once: true });
  }

  private constructor(life: LifeCycle, feed: Feed, history: History) {
    this.#life = life;
    this.#feed = feed;
    this.#history = history;
  }

  async #tick(): Promise<void> {
    if (performance.now() < this.#nextLook) return;
    const { partitions, state } = this.#life.status();
    // A standby that is paused has no partition to show a lag, and would not take over from an owner that has gone.
    this.#pausedAt = state === 'paused' ? (this.#pausedAt ?? performance.now()) : undefined;
    const pausedMs = this.#pausedAt === undefined ? 0 : performance.now() - this.#pausedAt;
    const lagMs = Math.max(pausedMs, ...partitions.map((partition) => partition.lagMs));
    if (lagMs < LEAST_LAG_MS) {
      this.#warned = false;
      return;
    }

    this.#nextLook = Infinity;
    using patience = new AbortScope(this.#life.lifetime).abortAfter(LONGEST_LOOK_MS);
    // Trouble with the source or the store is reported by those who depend on them.
    await this.#look(state === 'paused' || state === 'starting', patience.signal).catch(() => {});
    this.#nextLook = performance.now() + Math.min(lagMs / 20, LONGEST_REST_MS);
  }

  /** Where this process reads nothing, another may have moved the position. */
  async #look(isIdle: boolean, signal: AbortSignal): Promise<void> {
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
