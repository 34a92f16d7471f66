// The two ways to make a request and answer it. Each side runs in a process of its own.

import { once } from 'node:events';
import { MongoClient, ObjectId, type ChangeStreamInsertDocument, type Document } from 'mongodb';
import { openBus, type Payload } from './bus.js';

export interface RoundTrips {
  answer(url: string): Promise<void>;
  /** Resolves with the function that makes one request. */
  connect(url: string): Promise<(payload: Payload) => Promise<Payload>>;
}

/** Opens a client and a `watch()` cursor, and resolves once the cursor is open. */
async function watch(url: string, kind: string, onInsert: (document: Document) => unknown) {
  const client = await MongoClient.connect(url, { writeConcern: { w: 'majority' } });
  const messages = client.db().collection('bare');
  const pipeline = [{ $match: { operationType: 'insert', 'fullDocument.kind': kind } }];
  const stream = messages.watch<Document, ChangeStreamInsertDocument>(pipeline);
  stream.on('change', ({ fullDocument }) => void onInsert(fullDocument));
  await once(stream, 'resumeTokenChanged');
  return messages;
}

const bare: RoundTrips = {
  async answer(url) {
    const messages = await watch(url, 'request', ({ _id, payload }) =>
      messages.insertOne({ kind: 'answer', request: _id, payload }),
    );
  },
  async connect(url) {
    const waiting = new Map<string, (payload: Payload) => void>();
    const messages = await watch(url, 'answer', ({ request, payload }) => {
      waiting.get(String(request))?.(payload);
      waiting.delete(String(request));
    });
    return (payload) =>
      new Promise((resolve, reject) => {
        const _id = new ObjectId();
        waiting.set(String(_id), resolve);
        messages.insertOne({ _id, kind: 'request', payload }).catch(reject);
      });
  },
};

const tailrace: RoundTrips = {
  async answer(url) {
    const bus = await openBus(url);
    await (await bus.answer('echo', ({ payload }) => payload)).caughtUp();
  },
  async connect(url) {
    const bus = await openBus(url);
    return (payload) => bus.request('echo', payload);
  },
};

export const ROUND_TRIPS = { bare, tailrace };
