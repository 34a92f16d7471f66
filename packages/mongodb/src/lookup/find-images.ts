// The server looks up an update's document by the event's document key. On a sharded collection that finds nothing if
// this update, or a later one, has changed the shard key. So this file looks the document up again by `_id`. Two shards
// can hold the same `_id`, so it may then have to choose between documents.

import type { Document } from '@tailrace/core';
import { elementsOf, guardCursor, subdocument, type Element } from '@tailrace/core/internal';
import { exactValue } from '../bson/exact-expression.js';
import type { Bson } from '../bson/library.js';
import type { DecodedEvent } from '../change/event.js';
import { timeOfToken } from '../position/token.js';
import { MAJORITY_READ, READ } from '../server/read-options.js';
import type { SourceInfo } from '../server/source-info.js';
import { hasValues, keyAfterUpdate, valueAt, type FieldValue } from './expected-key.js';

/** The size limit of one reply of the stream. */
const MOST_BYTES = 16 * 1024 * 1024;

/**
 * Returns the current document of each update that still has one. Returns `undefined` if there are several updates and
 * their documents are too large to hold at once.
 */
export async function findImages(
  info: SourceInfo,
  updates: readonly DecodedEvent[],
  signal: AbortSignal,
): Promise<Map<DecodedEvent, Buffer> | undefined> {
  const images = new Map<DecodedEvent, Buffer>();
  let bytes = 0;
  for (const collection of new Set(updates.map(({ fields }) => fields.ns!.coll!))) {
    const byId = groupById(updates.filter(({ fields }) => fields.ns!.coll === collection));
    for await (const document of readDocuments(info, collection, [...byId.values()], updates.at(-1)!, signal)) {
      const group = byId.get(textOf(valueAt(document, '_id')!));
      group?.candidates.push(document);
      bytes += document.length * (group?.updates.length ?? 0);
      if (bytes > MOST_BYTES && updates.length > 1) return undefined;
    }
    const locate = shardLocator(info, collection, signal);
    for (const group of byId.values()) {
      for (const update of group.updates) {
        const image = await choose(elementsOf(update.bytes), group.candidates, locate);
        if (image) images.set(update, image);
      }
    }
  }
  return images;
}

/** The updates of one `_id`, and the documents that have it now. */
interface IdGroup {
  readonly id: Element;
  readonly updates: DecodedEvent[];
  readonly candidates: Buffer[];
}

const textOf = (field: Element) => field.bytes.toString('latin1');

function groupById(updates: readonly DecodedEvent[]): Map<string, IdGroup> {
  const groups = new Map<string, IdGroup>();
  for (const update of updates) {
    const id = valueAt(update.bytes, 'documentKey._id')!;
    const group = groups.get(textOf(id)) ?? { id, updates: [], candidates: [] };
    group.updates.push(update);
    groups.set(textOf(id), group);
  }
  return groups;
}

async function* readDocuments(
  { db, bson }: SourceInfo,
  collection: string,
  groups: readonly IdGroup[],
  last: DecodedEvent,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const anyId = groups.flatMap(({ id }) => sendable(id, bson) ?? []).map((id) => ({ $eq: ['$_id', id] }));
  if (anyId.length === 0) return;
  // The session makes the read wait for the last update, so that no document is older than its change.
  await using session = db.client.startSession({ causalConsistency: true });
  session.advanceOperationTime(new bson.Timestamp(timeOfToken(last.token)));
  const options = { ...MAJORITY_READ, session, signal, raw: true, batchSize: 2 * anyId.length + 1 };
  const cursor = db.collection(collection).aggregate<Buffer>([{ $match: { $expr: { $or: anyId } } }], options);
  await using _ = guardCursor(cursor);
  while (await cursor.hasNext()) yield* cursor.readBufferedDocuments();
}

type Locate = (key: readonly FieldValue[]) => Promise<string[]>;

/**
 * Picks the candidate whose shard key is what the update left. If later writes have changed the key again, it picks the
 * one on the update's shard. That is right because a write that moves a document to another shard is reported as a
 * delete and an insert.
 */
async function choose(event: readonly Element[], candidates: readonly Buffer[], locate: Locate) {
  if (candidates.length === 0) return undefined;
  const expected = keyAfterUpdate(event);
  const unchanged = candidates.filter((candidate) => hasValues(candidate, expected));
  if (unchanged.length === 1) return unchanged[0];

  const oldKey = elementsOf(subdocument(event, 'documentKey')!);
  const shards = await locate(oldKey.map((field) => [field.name, field]));
  const onSameShard: Buffer[] = [];
  for (const candidate of unchanged.length > 0 ? unchanged : candidates) {
    const own = await locate(oldKey.map(({ name }) => [name, valueAt(candidate, name)]));
    if (own.some((shard) => shards.includes(shard))) onSameShard.push(candidate);
  }
  return onSameShard.length === 1 ? onSameShard[0] : undefined;
}

/**
 * Returns a function that finds the shards that could hold a key. It reads a query's plan, which needs only the right
 * to find, whereas `config.chunks` needs more.
 */
function shardLocator({ db, bson }: SourceInfo, collection: string, signal: AbortSignal): Locate {
  const known = new Map<string, string[]>();
  return async (key) => {
    const text = JSON.stringify(key.map(([path, value]) => [path, value && textOf(value)]));
    if (!known.has(text)) {
      const equalities = key.flatMap(([path, value]) => {
        const expression = value ? sendable(value, bson) : { $literal: null };
        return expression && '$literal' in expression ? [[path, { $eq: expression.$literal }]] : [];
      });
      const explain = { find: collection, filter: Object.fromEntries(equalities), collation: { locale: 'simple' } };
      const { queryPlanner } = await db.command({ explain, verbosity: 'queryPlanner' }, { ...READ, signal });
      const shards = (queryPlanner?.winningPlan?.shards ?? []) as { shardName: string }[];
      known.set(
        text,
        shards.map(({ shardName }) => shardName),
      );
    }
    return known.get(text)!;
  };
}

/** Returns `undefined` for a value that the driver cannot decode, and so cannot send, such as invalid UTF-8. */
function sendable(value: Element, bson: Bson): Document | undefined {
  try {
    return exactValue(value, bson);
  } catch {
    return undefined;
  }
}
