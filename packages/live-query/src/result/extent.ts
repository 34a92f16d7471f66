import type { Plan } from '../options.js';

/** Some rows around the page are kept, so that the page can usually shift or refill without a fetch. */
const SPARE_ROWS = { least: 10, most: 100 };

/** The part of a query's matches that is fetched and kept. */
export interface Extent {
  readonly offset: number;
  /** The most rows that are kept. */
  readonly capacity: number;
}

export function extentOf({ skip, limit, maxRows }: Plan): Extent {
  const spare = Math.min(Math.max(limit ?? Infinity, SPARE_ROWS.least), SPARE_ROWS.most);
  const before = Math.min(skip, spare);
  return { offset: skip - before, capacity: before + (limit === undefined ? maxRows + 1 : limit + spare) };
}
