import { uniqueName } from '@tailrace/test-rig';
import { BSON, MongoClient } from 'mongodb';
import { afterAll, inject } from 'vitest';
import { compileFilter } from '../../src/index.js';

export const EXACT_VALUES = { promoteValues: false, bsonRegExp: true };

export let db;

/** Gives the calling test file a database of its own, as `db`, which the functions below use. */
export function useDatabase() {
  const client = new MongoClient(inject('mongoUrl'));
  db = client.db(uniqueName('filter'));
  afterAll(async () => {
    await db.dropDatabase();
    await client.close();
  });
}

export async function collectionWith(documents = []) {
  const collection = await db.createCollection(uniqueName('orders'), {
    changeStreamPreAndPostImages: { enabled: true },
  });
  if (documents.length > 0) await collection.insertMany(documents);
  return collection;
}

/** A time after all writes so far, and before all later ones. */
export async function now() {
  const { operationTime } = await db.command({ insert: 'clock', documents: [{}] });
  return new BSON.Timestamp({ t: operationTime.t, i: operationTime.i + 1 });
}

/** Runs the writes, and returns a function that reads them through a filter, as often as wanted. */
export async function record(collection, write) {
  const marker = await db.createCollection(uniqueName('marker'));
  const startAtOperationTime = await now();
  await write();
  // A drop passes every filter, so all that comes before it has been read.
  await marker.drop();

  return async (filter, images, overrides = {}) => {
    const compiled = compileFilter(filter, { images });
    const selection = { $match: { 'ns.coll': { $in: [collection.collectionName, marker.collectionName] } } };
    const stream = db.watch([selection, ...compiled.stages, { $changeStreamSplitLargeEvent: {} }], {
      ...optionsFor(compiled, images),
      ...(filter.collation && { collation: filter.collation }),
      ...EXACT_VALUES,
      ...overrides,
      startAtOperationTime,
    });
    const changes = [];
    for await (const exact of stream) {
      if (exact.ns.coll === marker.collectionName) break;
      const event = BSON.deserialize(BSON.serialize(exact));
      const verdict = compiled.classify(event);
      const asked = verdict === 'ask';
      const type = asked ? compiled.settle(event, await ask(exact[compiled.subjectField], filter)) : verdict;
      if (type !== 'drop') changes.push({ type, id: event.documentKey._id, event, asked });
    }
    return changes;
  };
}

export function optionsFor({ needsPostImage, needsPreImage }, images) {
  return {
    ...(needsPostImage && { fullDocument: images === 'exact' ? 'required' : 'updateLookup' }),
    ...(needsPreImage && { fullDocumentBeforeChange: 'required' }),
  };
}

async function ask(document, { where, collation }) {
  const pipeline = [{ $documents: { $literal: [document] } }, { $match: where }];
  return (await db.aggregate(pipeline, { collation }).toArray()).length > 0;
}

export async function idsOf(collection, where, collation) {
  const found = await collection.find(where, { collation, projection: { _id: 1 } }).toArray();
  return new Set(found.map(({ _id }) => _id));
}

export const summary = (changes) => changes.map(({ type, id }) => `${type} ${id}`);
