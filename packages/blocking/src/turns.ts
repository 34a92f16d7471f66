import { setImmediate as nextTurn } from 'node:timers/promises';

const LONGEST_TURN_MS = 50;

/** Handlers that never wait for I/O would otherwise keep saves, signals and the rest of the program from running. */
export class Turns {
  #began = Date.now();

  isLong(now: number): boolean {
    return Math.abs(now - this.#began) > LONGEST_TURN_MS;
  }

  async next(): Promise<void> {
    await nextTurn();
    this.#began = Date.now();
  }
}
