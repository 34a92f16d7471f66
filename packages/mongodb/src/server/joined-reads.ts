import { abortable, AbortScope, settled } from '@tailrace/core/internal';

interface Round<T> {
  readonly result: Promise<T>;
  readonly scope: AbortScope;
  hasBegun: boolean;
  callers: number;
}

/**
 * Lets callers that want the same thing share one read. A caller never gets the result of a read that began before it
 * asked. It waits for the next one, together with all others that ask meanwhile.
 */
export class JoinedReads<T> {
  readonly #latest = new Map<string, Round<T>>();

  /** The read is aborted when all its callers have given up. */
  async join(key: string, read: (signal: AbortSignal) => Promise<T>, signal: AbortSignal): Promise<T> {
    const latest = this.#latest.get(key);
    const round = latest && !latest.hasBegun ? latest : this.#roundAfter(latest, read);
    this.#latest.set(key, round);
    round.callers++;
    try {
      return await abortable(round.result, signal);
    } finally {
      if (--round.callers === 0) {
        round.scope.abort();
        if (this.#latest.get(key) === round) this.#latest.delete(key);
      }
    }
  }

  #roundAfter(previous: Round<T> | undefined, read: (signal: AbortSignal) => Promise<T>): Round<T> {
    const scope = new AbortScope();
    const begin = async () => {
      await (previous && settled(previous.result, previous.scope.signal));
      scope.signal.throwIfAborted();
      round.hasBegun = true;
      return read(scope.signal);
    };
    const round: Round<T> = { result: begin(), scope, hasBegun: false, callers: 0 };
    return round;
  }
}
