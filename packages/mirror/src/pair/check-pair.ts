import { TailraceError } from '@tailrace/core';
import { nearNames, quote } from '@tailrace/core/internal';
import { databaseOf } from './driver.js';
import { readFacts, type Facts } from './facts.js';
import { objectionTo } from './objection.js';
import type { Pair } from './pair.js';
import { IDS, PRIMARY, type Side } from './side.js';

/** Refuses a target that cannot be a copy. Gives what it has learnt of the source. */
export async function checkPair({ source, target }: Pair, signal?: AbortSignal): Promise<Facts> {
  const [ofSource, ofTarget] = await Promise.all([readFacts(source, signal), readFacts(target, signal)]);
  const objection = objectionTo(ofSource, ofTarget);
  if (objection) throw new TailraceError('INVALID_OPTIONS', `${target.label} ${objection}`);
  return ofSource;
}

/** A misspelt source looks like an empty one, and making the target equal to that would delete all of it. */
export async function refuseToEmpty({ source, target }: Pair, ofSource: Facts, signal?: AbortSignal): Promise<void> {
  if (ofSource.kind !== 'missing' || (await target.page(undefined, 1, IDS, signal)).size === 0) return;
  throw await missingSource(source, 'every document of the target would be deleted', signal);
}

/** The refusal of a source that does not exist, with the names that may have been meant. */
export async function missingSource(source: Side, consequence: string, signal?: AbortSignal): Promise<TailraceError> {
  const options = { ...PRIMARY, nameOnly: true, authorizedCollections: true } as const;
  const entries = await source.ask(
    (collection) => databaseOf(collection).listCollections({}, options).toArray(),
    signal,
  );
  const names = entries.map(({ name }) => name);
  const near = nearNames(source.collection.collectionName, names).map((name) => quote(name));
  const advice = near.length > 0 ? `Did you mean ${near.join(' or ')}?` : 'Check the name, or create the source first.';
  return new TailraceError('INVALID_OPTIONS', `${source.label} does not exist, so ${consequence}. ${advice}`);
}

/** A dropped source seems to have lost every row, so this comes between a look-up and the deletes that it suggests. */
export async function requireSameSource(source: Side, earlier: Facts, signal: AbortSignal): Promise<void> {
  if (await isStill(source, earlier, signal)) return;
  const problem = `${source.label} was dropped or replaced during the repair, which has stopped to keep the copy.`;
  throw new TailraceError('COLLECTION_DROPPED', `${problem} Check the source before you repair again.`);
}

/** Whether the collection exists, and is the one that `earlier` tells of. */
export async function isStill(side: Side, earlier: Facts, signal: AbortSignal): Promise<boolean> {
  const { kind, uuid } = await readFacts(side, signal);
  return kind !== 'missing' && earlier.kind !== 'missing' && uuid === earlier.uuid;
}
