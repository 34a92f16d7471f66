import { matchesAround, type Baseline, type Effect, type Write } from './write.js';

/** The number of a query's matches. It has a baseline of its own, so fetching the rows again needs no new count. */
export class Total {
  value: number;
  readonly #baseline: Baseline;

  constructor(value: number, baseline: Baseline) {
    this.value = value;
    this.#baseline = baseline;
  }

  apply(write: Write): Effect {
    const { version, previous = 'unknown' } = write;
    if (version <= this.#baseline.version || previous === 'same') return 'none';
    const matches = previous !== 'unknown' && matchesAround(write, previous, this.#baseline);
    if (!matches) return 'unsure';
    this.value += Number(matches.after) - Number(matches.before);
    return matches.after === matches.before ? 'none' : 'changed';
  }
}
