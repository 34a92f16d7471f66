import { Mutex } from '@tailrace/core/internal';
import type { Row } from '../result/row.js';
import type { View } from './view.js';

const DONE = { done: true, value: undefined } as const;

/**
 * Follows a view at its reader's pace. It holds one result and the items of one step, however far the reader lags.
 * It is no generator, because `return` must end a `next` that is waiting.
 */
export class Follower<T> implements AsyncIterableIterator<T> {
  readonly #view: View;
  readonly #step: (before: readonly Row[], now: readonly Row[]) => T[];
  readonly #turns = new Mutex();
  #seen: readonly Row[];
  #items: Iterator<T>;
  #left = false;
  #wake: (() => void) | undefined;

  /** `first` are the items that tell of `seen`. */
  constructor(
    view: View,
    seen: readonly Row[],
    first: T[],
    step: (before: readonly Row[], now: readonly Row[]) => T[],
  ) {
    this.#view = view;
    this.#seen = seen;
    this.#items = first.values();
    this.#step = step;
  }

  next(): Promise<IteratorResult<T>> {
    return this.#turns.run(() => this.#next());
  }

  async return(): Promise<IteratorResult<T>> {
    this.#left = true;
    this.#wake?.();
    return DONE;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async #next(): Promise<IteratorResult<T>> {
    while (!this.#left) {
      const item = this.#items.next();
      if (!item.done) return item;
      const end = this.#view.end();
      this.#left = end !== undefined;
      if (end && 'error' in end) throw end.error;
      if (end) break;
      const [before, now] = [this.#seen, this.#view.rows()];
      this.#seen = now;
      if (now === before) await this.#changed();
      else this.#items = this.#step(before, now).values();
    }
    return DONE;
  }

  async #changed(): Promise<void> {
    let stopListening!: () => void;
    await new Promise<void>((resolve) => (stopListening = this.#view.listen((this.#wake = resolve))));
    stopListening();
  }
}
