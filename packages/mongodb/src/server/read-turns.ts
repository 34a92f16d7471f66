import { onAbort, renewDeadline } from '@tailrace/core/internal';

const AT_ONCE = 4;
/** A read that takes longer gives up its turn, so that a silent server or a long probe holds up no other read. */
const TURN_MS = 250;
const RENEW_EVERY_MS = 1000;

/**
 * Has the reads with which subscriptions start take turns. A thousand that start together would otherwise open a
 * thousand connections, which the pool would then keep.
 */
export class ReadTurns {
  /** The function that starts each waiting read, with its signal. */
  readonly #waiting = new Map<() => void, AbortSignal>();
  #free = AT_ONCE;
  #renewedAt = 0;

  /** A read whose signal is aborted starts at once, and is expected to reject. */
  async run<T>(signal: AbortSignal, read: () => Promise<T>): Promise<T> {
    let hasTurn = await this.#turn(signal);
    const endTurn = () => {
      if (hasTurn) this.#pass();
      hasTurn = false;
    };
    const timer = setTimeout(endTurn, TURN_MS);
    try {
      const result = await read();
      this.#renewDeadlines();
      return result;
    } finally {
      clearTimeout(timer);
      endTurn();
    }
  }

  #turn(signal: AbortSignal): Promise<boolean> | boolean {
    if (this.#free > 0) return this.#free-- > 0;
    return new Promise((resolve) => {
      const start = () => {
        unregister();
        resolve(true);
      };
      this.#waiting.set(start, signal);
      const unregister = onAbort(signal, () => resolve(!this.#waiting.delete(start)));
    });
  }

  #pass(): void {
    const [start] = this.#waiting.keys();
    if (start && this.#waiting.delete(start)) start();
    else this.#free++;
  }

  /** The server answers, so a `subscribe` that only waits for its turn must not fail as unreachable. */
  #renewDeadlines(): void {
    if (performance.now() - this.#renewedAt < RENEW_EVERY_MS) return;
    this.#renewedAt = performance.now();
    for (const signal of this.#waiting.values()) renewDeadline(signal);
  }
}
