// An update's document is looked up by the event's document key. On a sharded collection that finds nothing if this
// update, or a later one, has changed the shard key. So this file looks the document up again by `_id`. Two shards
// can hold the same `_id`, so it may then have to choose between documents.

import { elementsOf, subdocument, type Element } from '@tailrace/core/internal';
import type { DecodedEvent } from '../change/event.js';
import { READ } from '../server/read-options.js';
import { REPLY_BYTES } from '../cursor/batch-size.js';
import type { SourceInfo } from '../server/source-info.js';
import { databaseOf } from '../server/target.js';
import { hasValues, keyAfterUpdate, valueAt, type FieldValue } from './expected-key.js';
import { readAfter, sendable } from './read-after.js';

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
  for (const ofCollection of byCollection(updates)) {
    const byId = groupById(ofCollection);
    const anyId = [...byId.values()]
      .flatMap(({ id }) => sendable(id, info.bson) ?? [])
      .map((id) => ({ $eq: ['$_id', id] }));
    if (anyId.length === 0) continue;
    for await (const reply of readAfter(
      info,
      { last: ofCollection.at(-1)!, count: anyId.length },
      [{ $match: { $expr: { $or: anyId } } }],
      signal,
    )) {
      for (const document of reply) {
        const group = byId.get(textOf(valueAt(document, '_id')!));
        group?.candidates.push(document);
        bytes += document.length * (group?.updates.length ?? 0);
      }
      if (bytes > REPLY_BYTES && updates.length > 1) return undefined;
    }
    const locate = shardLocator(info, ofCollection[0]!, signal);
    for (const group of byId.values()) {
      for (const update of group.updates) {
        const image = await choose(elementsOf(update.bytes), group.candidates, locate);
        if (image) images.set(update, image);
      }
    }
  }
  return images;
}

function byCollection(events: readonly DecodedEvent[]): DecodedEvent[][] {
  const groups = new Map<string, DecodedEvent[]>();
  for (const event of events) {
    const { db, coll } = event.fields.ns!;
    const name = `${db}.${coll}`;
    if (!groups.get(name)?.push(event)) groups.set(name, [event]);
  }
  return [...groups.values()];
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
function shardLocator(info: SourceInfo, { fields }: DecodedEvent, signal: AbortSignal): Locate {
  const { bson } = info;
  const db = databaseOf(info.db, { database: fields.ns!.db });
  const collection = fields.ns!.coll!;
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
