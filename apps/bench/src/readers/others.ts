import { Redis } from 'ioredis';
import { getKeys, initSync } from 'mongochangestream';
import { MongoClient, type ChangeStreamDocument, type ChangeStreamOptions } from 'mongodb';
import { COLLECTION, type Row } from '../orders.js';
import type { Reader, Workload } from './reader.js';

const IMAGES = {
  latest: { fullDocument: 'updateLookup' },
  exact: { fullDocument: 'required', fullDocumentBeforeChange: 'required' },
} satisfies Record<string, ChangeStreamOptions>;
const BATCH_SIZE = 2000;

const ordersAt = async (url: string) => (await MongoClient.connect(url)).db().collection<Row>(COLLECTION);
const optionsOf = ({ token, images }: Workload) => ({ resumeAfter: token, ...(images && IMAGES[images]) });
const rowOf = (change: ChangeStreamDocument) => (change as { fullDocument: unknown }).fullDocument as Row;

/** The fastest that the server can send changes. Nothing is decoded, so only the count is checked. */
export const limit: Reader = async (workload, onRow) => {
  const { db } = await ordersAt(workload.url);
  const session = db.client.startSession();
  const options = { session, promoteLongs: false, fieldsAsRaw: { firstBatch: true, nextBatch: true } };
  const open = {
    aggregate: COLLECTION,
    pipeline: [{ $changeStream: optionsOf(workload) }],
    cursor: { batchSize: BATCH_SIZE },
  };
  return async () => {
    for (let n = 0, { cursor } = await db.command(open, options); ;) {
      for (const end = n + (cursor.firstBatch ?? cursor.nextBatch).length; n < end;) onRow({ n: n++ });
      ({ cursor } = await db.command({ getMore: cursor.id, collection: COLLECTION, batchSize: BATCH_SIZE }, options));
    }
  };
};

export const watch: Reader = async (workload, onRow) => {
  const orders = await ordersAt(workload.url);
  return async () => {
    for await (const change of orders.watch([], optionsOf(workload))) onRow(rowOf(change));
  };
};

/** Stores each change's token with majority write concern, which is the one that Tailrace uses. */
export const storing: Reader = async (workload, onRow) => {
  const orders = await ordersAt(workload.url);
  const tokens = orders.db.collection<{ _id: number }>('tokens', { writeConcern: { w: 'majority' } });
  return async () => {
    for await (const change of orders.watch([], optionsOf(workload))) {
      onRow(rowOf(change));
      await tokens.updateOne({ _id: process.pid }, { $set: { token: change._id } }, { upsert: true });
    }
  };
};

/** With its defaults: batches of 500, and a token in Redis after each. */
export const mongochangestream: Reader = async ({ url, token, redisUrl }, onRow) => {
  const orders = (await MongoClient.connect(url)).db().collection(COLLECTION);
  const redis = new Redis(redisUrl!);
  await redis.set(getKeys(orders, {}).changeStreamTokenKey, JSON.stringify(token));
  const stream = await initSync(redis, orders).processChangeStream((changes) => {
    for (const change of changes) onRow(rowOf(change));
  });
  return () => stream.start();
};

export const find: Reader = async ({ url }, onRow) => {
  const orders = await ordersAt(url);
  return async () => {
    for await (const row of orders.find()) onRow(row);
  };
};
