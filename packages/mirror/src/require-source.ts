import type { Host, PairOptions } from './options.js';
import { missingSource } from './pair/check-pair.js';
import { readFacts } from './pair/facts.js';
import { pairOf } from './pair/pair.js';

/** Refuses a source that does not exist. `mirror` waits for one, so a single run would take a typo for success. */
export async function requireSource(host: Host, options: PairOptions): Promise<void> {
  const { source } = pairOf('requireSource()', host, options);
  if ((await readFacts(source)).kind === 'missing') throw await missingSource(source, 'there is nothing to copy');
}
