import { setTimeout as sleep } from 'node:timers/promises';
import { mongoStore } from '@tailrace/starter';
import { postgresStore } from '@tailrace/store-postgres';
import { startProgram, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { Pool } from 'pg';
import { onTestFinished } from 'vitest';
import { count } from './counting.js';
import { range, scene } from './scene.ts';

const LEASE = { ttl: 600, heartbeat: 100 };
const WRITE_EVERY_MS = 25;
/** A backlog makes each takeover slower, which would make the backlog longer. */
const MOST_BEHIND = 30;

/** Orders numbered from 1, and a counter beside the store: in PostgreSQL if there is a `postgresUrl`. */
export async function countingScene(mongoUrl, postgresUrl?) {
  const base = await scene(mongoUrl);
  const { url, db, insert } = base;
  const name = db.databaseName;
  const sink = await (postgresUrl ? inPostgres(postgresUrl, name) : inMongo(url, name));
  let written = 0;
  let writing = false;
  let writer;

  const write = (more) => insert(...range(more, (written += more) - more + 1));

  async function keepWriting() {
    while (writing) {
      if (written - (await sink.counted()).n < MOST_BEHIND) await write(3);
      await sleep(WRITE_EVERY_MS);
    }
  }

  async function stopWriting() {
    writing = false;
    await writer;
  }
  onTestFinished(stopWriting);

  return {
    ...base,
    ...sink,
    name,
    write,
    stopWriting,
    exact: () => ({ n: written, sum: (written * (written + 1)) / 2 }),
    count: ({ id }, { transaction }) => count(transaction, name, id),

    startWriting() {
      writing = true;
      writer = keepWriting();
    },

    /** Resolves once the counter has risen. */
    async flowing() {
      const { n } = await sink.counted();
      await until(async () => (await sink.counted()).n > n, { message: 'the counter to rise' });
    },

    spawn(settings) {
      const args = [JSON.stringify({ url, postgresUrl, name, lease: LEASE, ...settings })];
      const program = startProgram(new URL('counting-consumer.js', import.meta.url), { args });
      onTestFinished(() => program[Symbol.asyncDispose]());
      return program;
    },
  };
}

async function inMongo(url, name) {
  const client = new MongoClient(url, { appName: name });
  onTestFinished(() => client.close());
  const counter = client.db().collection('counter');
  await counter.insertOne({ n: 0, sum: 0 });
  return {
    store: mongoStore(client.db()),
    counted: () => counter.findOne({}, { projection: { _id: 0 } }),
    /** The driver repeats a commit once by itself, so a lost one must be lost twice. */
    spoilCommit: async (applied) => {
      const fault = applied ? { writeConcernError: { code: 64, errmsg: 'no majority' } } : { closeConnection: true };
      const data = { failCommands: ['commitTransaction'], appName: name, ...fault };
      await client.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: applied ? 1 : 2 }, data });
    },
  };
}

async function inPostgres(url, name) {
  const pool = new Pool({ connectionString: url }).on('error', () => {});
  onTestFinished(() => pool.end());
  let spoiling;

  // Cuts the connection in place of the next COMMIT, or in place of its reply.
  pool.on('connect', ({ connection: { stream } }) => {
    const write = stream.write.bind(stream);
    stream.write = (bytes, ...rest) => {
      if (!spoiling || !bytes.includes('COMMIT\0')) return write(bytes, ...rest);
      const { applied } = spoiling;
      spoiling = undefined;
      if (!applied) return stream.destroy();
      stream.removeAllListeners('data').once('data', () => stream.destroy());
      return write(bytes, ...rest);
    };
  });
  await pool.query(`CREATE TABLE ${name}_counter AS SELECT 0 AS n, 0 AS sum`);
  return {
    store: postgresStore(pool, { table: name }),
    counted: async () => (await pool.query(`TABLE ${name}_counter`)).rows[0],
    spoilCommit: async (applied) => void (spoiling = { applied }),
  };
}
