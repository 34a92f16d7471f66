import type { Attributes, BatchObservableResult, Observable } from '@opentelemetry/api';

interface Point {
  readonly attributes: Attributes;
  readonly value: number;
}

/**
 * Reports one gauge's points. The SDK keeps only the last of the points that share a series, so this merges them first.
 * By default the SDK also exports a series' last value for ever, so this reports `finalValue` for a series that has
 * ended.
 */
export class GaugeReporter {
  readonly #gauge: Observable;
  readonly #merge: (a: number, b: number) => number;
  readonly #finalValue: number | undefined;
  #last = new Map<string, Point>();

  constructor(gauge: Observable, merge: (a: number, b: number) => number, finalValue?: number) {
    this.#gauge = gauge;
    this.#merge = merge;
    this.#finalValue = finalValue;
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
      if (this.#finalValue !== undefined && !current.has(key))
        result.observe(this.#gauge, this.#finalValue, attributes);
    }
    this.#last = current;
  }
}
