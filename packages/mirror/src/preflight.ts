import { findMissingIndexes } from './indexes/copy-indexes.js';
import type { Host, PairOptions } from './options.js';
import { missingSource } from './pair/check-pair.js';
import { readMetadata } from './pair/metadata.js';
import { pairOf } from './pair/pair.js';

/**
 * Throws if the source does not exist. `mirror` waits for the source to be created, so without this check a one-off run
 * would report success for a misspelt name.
 */
export async function requireSource(host: Host, options: PairOptions): Promise<void> {
  const { source } = pairOf('requireSource()', host, options);
  if ((await readMetadata(source)).kind === 'missing') throw await missingSource(source, 'there is nothing to copy');
}

/** The names of the source's indexes that the target lacks, or has with other options. It writes nothing. */
export async function missingIndexes(host: Host, options: PairOptions): Promise<string[]> {
  const missing = await findMissingIndexes(pairOf('missingIndexes()', host, options));
  return missing.map(({ name }) => name);
}
