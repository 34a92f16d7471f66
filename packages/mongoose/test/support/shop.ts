import { createRequire } from 'node:module';
import { until } from '@tailrace/test-rig';
import { onTestFinished } from 'vitest';
import { scene } from '../../../../test/support/scene.ts';

const require = createRequire(import.meta.url);

/** The installed releases, by the names of their packages. */
export const RELEASES = ['mongoose', 'mongoose-8', 'mongoose-oldest'];

/** Each Mongoose with each kind of client that Tailrace can have. With a url, the client is of driver 7. */
export const SETUPS = [
  { release: 'mongoose', via: 'connection' },
  { release: 'mongoose', via: 'a client of driver 6' },
  { release: 'mongoose-8', via: 'connection' },
  { release: 'mongoose-8', via: 'url' },
  { release: 'mongoose-oldest', via: 'url' },
];

/** A Mongoose with options and models of its own. It is disconnected when the test ends. */
export function mongooseOf(release, options = {}) {
  const mongoose = new (require(release).Mongoose)();
  for (const [name, value] of Object.entries(options)) mongoose.set(name, value);
  onTestFinished(() => mongoose.disconnect());
  return mongoose;
}

/** A scratch database, a Mongoose that is connected to it, and a Tailrace. */
export async function shop({ release = 'mongoose', via = 'connection', options } = {}) {
  const stage = await scene();
  const mongoose = mongooseOf(release, options);
  await mongoose.connect(stage.url);
  function open() {
    if (via === 'url') return stage.open();
    if (via === 'connection') return stage.open({ url: undefined, connection: mongoose.connection });
    const client = new (require('mongodb-oldest').MongoClient)(stage.url);
    onTestFinished(() => client.close());
    return stage.open({ client, database: stage.db.databaseName });
  }
  const model = (name, fields, schemaOptions) => mongoose.model(name, new mongoose.Schema(fields, schemaOptions));
  const keepImages = () => stage.db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  return { ...stage, mongoose, model, keepImages, tailrace: await open() };
}

/** Subscribes "job" to the source, and collects what comes. */
export async function follow(source, tailrace, options = {}) {
  const changes = [];
  const job = await source.subscribe(tailrace, {
    id: 'job',
    handler: (change) => void changes.push(change),
    ...options,
  });
  /** The changes since the last call, once all that is committed has been handled. */
  const taken = () => job.caughtUp().then(() => changes.splice(0));
  return { job, taken };
}

/** The next event of this type. */
export const nextOf = (events, type) =>
  until(async () => {
    const { value } = await events.next();
    return value.type === type && value;
  });
