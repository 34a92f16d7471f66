import type { Row } from '../result/row.js';

/** A result as one holder sees it. Readers compare it with what they last saw, so nothing queues up for them. */
export interface View {
  /** The same array until the result changes. */
  rows(): readonly Row[];
  /** Set once the result will change no more. */
  end(): { readonly error?: unknown } | undefined;
  /** `listener` is called when either may have changed. Returns the function that stops that. */
  listen(listener: () => void): () => void;
}

/** Registered, because a program may hold two copies of this package. */
export const VIEW = Symbol.for('tailrace.live-query.view');

export class Listeners {
  readonly #all = new Set<() => void>();

  readonly listen = (listener: () => void): (() => void) => {
    this.#all.add(listener);
    return () => void this.#all.delete(listener);
  };

  readonly tell = (): void => {
    for (const listener of this.#all) listener();
  };
}
