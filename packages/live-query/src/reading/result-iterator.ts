import { Mutex } from '@tailrace/core/internal';
import { shownBy, type Shown, type View } from './view.js';

const DONE = { done: true, value: undefined } as const;

/**
 * Iterates over the changes of a view at the reader's pace. However far the reader lags, the iterator holds only one
 * result and the items of one step. It is not a generator, because `return` must end a `next` that is waiting.
 */
export class ResultIterator<T> implements AsyncIterableIterator<T> {
  readonly #view: View;
  readonly #step: (before: Shown, now: Shown) => T[];
  readonly #mutex = new Mutex();
  #seen: Shown;
  #items: T[];
  #taken = 0;
  #done = false;
  #wake: (() => void) | undefined;

  /**
   * `first` holds the items that describe the result `seen`. `step` makes the items that lead from one result to
   * another.
   */
  constructor(view: View, seen: Shown, first: T[], step: (before: Shown, now: Shown) => T[]) {
    this.#view = view;
    this.#seen = seen;
    this.#items = first;
    this.#step = step;
  }

  /** Whether the last item was the last of its step, so that the reader has a whole result. */
  get atEndOfStep(): boolean {
    return this.#taken === this.#items.length;
  }

  next(): Promise<IteratorResult<T>> {
    return this.#mutex.run(() => this.#next());
  }

  async return(): Promise<IteratorResult<T>> {
    this.#done = true;
    this.#wake?.();
    return DONE;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async #next(): Promise<IteratorResult<T>> {
    while (!this.#done) {
      if (!this.atEndOfStep) return { done: false, value: this.#items[this.#taken++]! };
      const end = this.#view.end();
      this.#done = end !== undefined;
      if (end && 'error' in end) throw end.error;
      if (end) break;
      const [before, now] = [this.#seen, shownBy(this.#view)];
      this.#seen = now;
      if (now.rows === before.rows && now.total === before.total) await this.#changed();
      else [this.#items, this.#taken] = [this.#step(before, now), 0];
    }
    return DONE;
  }

  async #changed(): Promise<void> {
    let stopListening!: () => void;
    await new Promise<void>((resolve) => (stopListening = this.#view.listen((this.#wake = resolve))));
    stopListening();
  }
}
