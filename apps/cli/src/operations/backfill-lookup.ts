// Looks in the source for the documents that a backfill asks for, so that one which would send nothing is noticed.

import { TailraceError, type BackfillOptions, type FeedSource } from '@tailrace/core';
import { abortable, mapInBatches, messageOf } from '@tailrace/core/internal';
import type { Collection, Db, Document } from 'mongodb';
import { isRefusal } from '../doctor/finding.js';
import type { GivenId } from '../input/ids.js';
import { sourceText } from '../output/format.js';
import { collectionsOf } from './collections.js';
import { chooseIds, distinct, keyOf, type ChosenIds } from './id-types.js';

const IDS_MS = 60_000;
/** A query may have to read every document, and its answer is only a hint. */
const MATCH_MS = 2000;

export async function resolveIds(
  db: Db,
  source: FeedSource,
  only: BackfillOptions,
  given: readonly GivenId[],
): Promise<ChosenIds> {
  const values = distinct(given.flatMap(({ readings, lookalikes }) => [...readings, ...lookalikes]));
  const lookUp = async () => mapInBatches(await collectionsOf(db, source, only), (each) => existingIn(each, values));
  const found = await abortable(lookUp(), AbortSignal.timeout(IDS_MS)).catch((cause: unknown) => {
    const message = `The ids could not be looked up, so nothing was stored: ${messageOf(cause)}`;
    throw new TailraceError(isRefusal(cause) ? 'UNAUTHORIZED' : 'UNREACHABLE', message, { cause });
  });
  // The library refuses names that select no collection, and its message suggests a near one.
  if (found.length === 0 && (only.collection ?? only.database) !== undefined) return { ids: [], warning: undefined };
  const place = { database: only.database ?? source.database, collection: only.collection ?? source.collection };
  return chooseIds(given, new Set(found.flat().map(keyOf)), sourceText(place));
}

/** The server does the comparing, because it takes numbers of all types as equal and applies a collation. */
async function existingIn(collection: Collection, values: readonly unknown[]): Promise<unknown[]> {
  const pipeline = [
    { $match: { _id: { $in: values } } },
    { $project: { _id: 0, index: { $indexOfArray: [{ $literal: values }, '$_id'] } } },
  ];
  const matches = await collection.aggregate<{ index: number }>(pipeline, { maxTimeMS: IDS_MS }).toArray();
  return matches.map(({ index }) => values[index]);
}

/** It is `false` also if the server cannot tell in a short time. */
export function matchesNothing(db: Db, source: FeedSource, only: BackfillOptions): Promise<boolean> {
  const signal = AbortSignal.timeout(MATCH_MS);
  const query: Document = { $and: [only.where ?? {}, only.ids ? { _id: { $in: only.ids } } : {}] };
  async function search(): Promise<boolean> {
    for (const collection of await collectionsOf(db, source, only)) {
      signal.throwIfAborted();
      if (await collection.findOne(query, { projection: { _id: 1 }, maxTimeMS: MATCH_MS })) return false;
    }
    return true;
  }
  return abortable(search(), signal).catch(() => false);
}
