import type { Attributes, BatchObservableResult, Observable } from '@opentelemetry/api';

interface Point {
  readonly attributes: Attributes;
  readonly value: number;
}

/**
 * One gauge's points. The SDK keeps only the last of those that share a series, so they are merged first. And by
 * default it exports a series' last value for ever, so one that ends is given `atRest`.
 */
export class Levels {
  readonly #gauge: Observable;
  readonly #merge: (a: number, b: number) => number;
  readonly #atRest: number | undefined;
  #last = new Map<string, Point>();

  constructor(gauge: Observable, merge: (a: number, b: number) => number, atRest?: number) {
    this.#gauge = gauge;
    this.#merge = merge;
    this.#atRest = atRest;
  }

  report(result: BatchObservableResult, points: readonly Point[]): void {
    const current = new Map<string, Point>();
    for (const { attributes, value } of points) {
      const key = JSON.stringify(attributes);
      const other = current.get(key);
      current.set(key, { attributes, value: other ? this.#merge(other.value, value) : value });
    }
    for (const { attributes, value } of current.values()) result.observe(this.#gauge, value, attributes);
    for (const [key, { attributes }] of this.#last) {
      if (this.#atRest !== undefined && !current.has(key)) result.observe(this.#gauge, this.#atRest, attributes);
    }
    this.#last = current;
  }
}
