import { Redis } from 'ioredis';
import { getKeys, initSync } from 'mongochangestream';
import { MongoClient, type ChangeStreamDocument, type ChangeStreamOptions } from 'mongodb';
import { COLLECTION, type Row } from '../orders.js';
import type { Contender, Course } from './course.js';

const IMAGES = {
  latest: { fullDocument: 'updateLookup' },
  exact: { fullDocument: 'required', fullDocumentBeforeChange: 'required' },
} satisfies Record<string, ChangeStreamOptions>;
const BATCH_SIZE = 2000;

const ordersAt = async (url: string) => (await MongoClient.connect(url)).db().collection<Row>(COLLECTION);
const optionsOf = ({ token, images }: Course) => ({ resumeAfter: token, ...(images && IMAGES[images]) });
const rowOf = (change: ChangeStreamDocument) => (change as { fullDocument: unknown }).fullDocument as Row;

/** All that the server can send. Nothing is decoded, so only the count is checked. */
export const limit: Contender = async (course, see) => {
  const { db } = await ordersAt(course.url);
  const session = db.client.startSession();
  const options = { session, promoteLongs: false, fieldsAsRaw: { firstBatch: true, nextBatch: true } };
  const open = {
    aggregate: COLLECTION,
    pipeline: [{ $changeStream: optionsOf(course) }],
    cursor: { batchSize: BATCH_SIZE },
  };
  return async () => {
    for (let n = 0, { cursor } = await db.command(open, options); ;) {
      for (const end = n + (cursor.firstBatch ?? cursor.nextBatch).length; n < end;) see({ n: n++ });
      ({ cursor } = await db.command({ getMore: cursor.id, collection: COLLECTION, batchSize: BATCH_SIZE }, options));
    }
  };
};

export const watch: Contender = async (course, see) => {
  const orders = await ordersAt(course.url);
  return async () => {
    for await (const change of orders.watch([], optionsOf(course))) see(rowOf(change));
  };
};

/** Stores with a majority, as Tailrace does. */
export const storing: Contender = async (course, see) => {
  const orders = await ordersAt(course.url);
  const tokens = orders.db.collection<{ _id: number }>('tokens', { writeConcern: { w: 'majority' } });
  return async () => {
    for await (const change of orders.watch([], optionsOf(course))) {
      see(rowOf(change));
      await tokens.updateOne({ _id: process.pid }, { $set: { token: change._id } }, { upsert: true });
    }
  };
};

/** With its defaults: batches of 500, and a token in Redis after each. */
export const mongochangestream: Contender = async ({ url, token, redisUrl }, see) => {
  const orders = (await MongoClient.connect(url)).db().collection(COLLECTION);
  const redis = new Redis(redisUrl!);
  await redis.set(getKeys(orders, {}).changeStreamTokenKey, JSON.stringify(token));
  const stream = await initSync(redis, orders).processChangeStream((changes) => {
    for (const change of changes) see(rowOf(change));
  });
  return () => stream.start();
};

export const find: Contender = async ({ url }, see) => {
  const orders = await ordersAt(url);
  return async () => {
    for await (const row of orders.find()) see(row);
  };
};
