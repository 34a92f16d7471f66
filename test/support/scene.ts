import { fileURLToPath } from 'node:url';
import { blockingModel } from '@tailrace/blocking';
import { durable } from '@tailrace/durable';
import { mongoFeed } from '@tailrace/mongodb';
import { createTailrace, mongoStore } from '@tailrace/starter';
import { startProgram, uniqueName, until, withDatabase } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, inject, onTestFinished } from 'vitest';

/** The shared MongoDB server, for a suite that otherwise starts and stops a store's server of its own. */
export const sharedServer = async () => ({ url: inject('mongoUrl'), stop() {} });

/** A scratch database, and the means to subscribe to it. All is closed when the test ends. */
export async function scene(serverUrl = inject('mongoUrl')) {
  const url = withDatabase(serverUrl, uniqueName('test'));
  const client = new MongoClient(url, { writeConcern: { w: 'majority' } });
  const db = client.db();
  const orders = await db.createCollection('orders');
  const notices = [];
  const fatal = [];
  onTestFinished(async () => {
    await db.dropDatabase();
    await client.close();
  });

  async function open(options = {}) {
    const tailrace = await createTailrace({
      ...(!options.client && { url }),
      logger: false,
      onFatal: (error) => fatal.push(error),
      onNotice: (notice) => notices.push(notice),
      ...options,
    });
    onTestFinished(() => tailrace.close({ timeout: 0 }));
    return tailrace;
  }

  /** The stack without competing, where a second process takes an id over. */
  function openAlone({ checkpoint } = {}) {
    const model = blockingModel(durable(mongoFeed(db), { store: mongoStore(db), checkpoint }), {
      onFatal: (error) => fatal.push(error),
      onNotice: (notice) => notices.push(notice),
    });
    onTestFinished(() => model.close({ timeout: 0 }));
    return model;
  }

  /** The same subscription in a process of its own. */
  function spawn(settings = {}) {
    const file = fileURLToPath(new URL('consumer.js', import.meta.url));
    const program = startProgram(file, { args: [JSON.stringify({ url, ...settings })] });
    onTestFinished(() => program[Symbol.asyncDispose]());
    return program;
  }

  const records = db.collection('tailrace');
  return {
    url,
    client,
    db,
    orders,
    records,
    notices,
    fatal,
    open,
    openAlone,
    spawn,
    noticesOf: (type) => notices.filter((notice) => notice.type === type),
    insert: (...ids) => orders.insertMany(ids.map((_id) => ({ _id }))),
    storedPosition: async () => {
      const record = await records.findOne({ _id: /checkpoint\/0$/ });
      return record && JSON.parse(record.value).position;
    },
    /** The change-stream cursors that the server holds on this database. */
    cursors: () =>
      client
        .db('admin')
        .aggregate([
          { $currentOp: { idleCursors: true, allUsers: true } },
          { $match: { ns: new RegExp(`^${db.databaseName}\\.`), 'cursor.tailable': true } },
        ])
        .toArray(),
  };
}

/** Subscribes "job" to the orders, and collects what comes. */
export async function collect(model, options = {}) {
  const changes = [];
  const handler = (change) => void changes.push(change);
  const subscription = await model.subscribe({ id: 'job', collection: 'orders', handler, ...options });
  const ids = () => changes.map((change) => change.id);
  return {
    subscription,
    changes,
    ids,
    /** The ids, once the marker is among them. */
    upTo: async (marker) => {
      await until(() => ids().includes(marker), { message: `no change for ${marker}` });
      return ids();
    },
  };
}

/** Something that a handler waits for until the test lets it go. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

export const range = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

export const coded = (code, message = /./) => ({ code, message: expect.stringMatching(message) });

/** Saves as often as the store allows, so that a test need not wait for one. */
export const EAGER = { checkpoint: { every: 10, quietEvery: 50 } };
