import type { Row } from '../result/row.js';

/** A query's current result. Each reader compares it with what it saw last, so no events queue up for a slow reader. */
export interface View {
  /** Returns the same array until the result changes. */
  rows(): readonly Row[];
  /** The number of all matches, if the query keeps it. */
  total?(): number | undefined;
  /** Returns an object once the result will not change again. It has an `error` if the query has failed. */
  end(): { readonly error?: unknown } | undefined;
  /** Calls `listener` whenever the rows, the total or the end may have changed. Returns the function that unregisters it. */
  listen(listener: () => void): () => void;
}

/** What a view shows at one moment. */
export interface Shown {
  readonly rows: readonly Row[];
  readonly total: number | undefined;
}

export const shownBy = (view: View): Shown => ({ rows: view.rows(), total: view.total?.() });

/** The symbol is in the global registry, because a program may hold two copies of this package. */
export const VIEW = Symbol.for('tailrace.live-query.view');

export class Listeners {
  readonly #all = new Set<() => void>();

  readonly listen = (listener: () => void): (() => void) => {
    this.#all.add(listener);
    return () => void this.#all.delete(listener);
  };

  readonly emit = (): void => {
    for (const listener of this.#all) listener();
  };
}
