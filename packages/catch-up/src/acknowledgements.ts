import type { Position, Positions } from '@tailrace/core';
import { Wakeup } from '@tailrace/core/internal';

/** Lets a scan wait for the model where no store is above it to wait for. */
export class Acknowledgements {
  readonly #positions: Positions;
  readonly #moved = new Wakeup();
  #last: Position | undefined;

  constructor(positions: Positions) {
    this.#positions = positions;
  }

  note(position: Position): void {
    this.#last = position;
    this.#moved.wake();
  }

  /** Resolves when the position is acknowledged, or on abort. */
  async reached(position: Position, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && (this.#last === undefined || this.#positions.compare(this.#last, position) < 0))
      await this.#moved.wait(signal);
  }
}
