import { reactiveModel } from '@tailrace/reactive';
import { mongoStore } from '@tailrace/starter';
import { postgresStore } from '@tailrace/store-postgres';
import { redisStore } from '@tailrace/store-redis';
import { startPostgres, startRedis, startReplicaSet, startStandalone, until } from '@tailrace/test-rig';
import { Redis } from 'ioredis';
import { MongoClient } from 'mongodb';
import { Client, Pool } from 'pg';
import { defer } from 'rxjs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { countingScene } from './support/counting-scene.ts';
import { coded, gate, range, scene } from './support/scene.ts';

// A server has one failCommand fail point, so this file does not use the shared one.
let mongo, postgres;
beforeAll(async () => {
  [mongo, postgres] = await Promise.all([startReplicaSet(), startPostgres()]);
});
afterAll(() => Promise.all([mongo?.stop(), postgres?.stop()]));

const JOB = { id: 'job', collection: 'orders', transactional: true };
const QUICKLY = { min: 1, max: 5 };
/** Half the minute for which MongoDB keeps an abandoned transaction. A busy machine needs much of it. */
const TAKEOVER = { timeout: 30_000 };

const endOf = async (program) => ({ ...(await program.exited), stderr: program.stderr });

/** Kills one owner after another, and freezes the last. A step of `undefined` is whatever it happens to be doing. */
async function torment(world, { transactional, kills, steps }) {
  const working = transactional ? 'reached commit' : 'reached write';
  // Each process loads while the one before takes over.
  let spare = world.spawn({ transactional });
  function join() {
    const program = spare;
    spare = world.spawn({ transactional });
    program.send('subscribe');
    return program;
  }

  let owner = join();
  await owner.waitForLine('subscribed');
  world.startWriting();
  await owner.waitForLine(working);

  for (const kill of range(kills)) {
    const next = join();
    const step = steps[kill % steps.length];
    if (step) owner.send(`SIGKILL ${step}`);
    else owner.kill();
    expect(await endOf(owner)).toMatchObject({ signal: 'SIGKILL' });
    await next.waitForLine(working, TAKEOVER);
    owner = next;
  }

  owner.send(`SIGSTOP ${steps[0]}`);
  await owner.waitForLine('sending SIGSTOP');
  const successor = join();
  await successor.waitForLine(working, TAKEOVER);
  owner.kill('SIGCONT');
  await owner.waitForLine('awake');
  await world.flowing();
  // The one that was frozen must be fit to take over again.
  await finish([successor]);
  await world.flowing();
  await drain(world, [owner]);
}

async function finish(programs) {
  for (const program of programs) program.kill('SIGTERM');
  for (const program of programs) expect(await endOf(program)).toMatchObject({ code: 0, stderr: '' });
}

/** Stops the writes and, once the counter has come that far, the processes. */
async function drain(world, programs) {
  await world.stopWriting();
  await until(async () => (await world.counted()).n >= world.exact().n, { message: 'the counter to catch up' });
  await finish(programs);
}

/** Has this process handle whatever the stored position still leaves, so that a repeat would show. */
async function countTheRest(world, options = {}) {
  const tailrace = await world.open({ store: world.store });
  await (await tailrace.subscribe({ ...JOB, handler: world.count, ...options })).caughtUp();
  return world.counted();
}

const WORLDS = [
  ['MongoDB', () => countingScene(mongo.url())],
  ['PostgreSQL', () => countingScene(mongo.url(), postgres.url)],
] as const;

/** Side by side, since most of the time goes in waiting for leases to lapse. Gives the excess of each counter. */
async function excessAfter(settings) {
  const results = WORLDS.map(async ([kind, newWorld]) => {
    const world = await newWorld();
    await torment(world, settings);
    const { n, sum } = await countTheRest(world);
    return [kind, { n: n - world.exact().n, sum: sum - world.exact().sum }];
  });
  return Object.fromEntries(await Promise.all(results));
}

test('counters are exact after 20 kills and a frozen owner', { timeout: 300_000 }, async () => {
  const excess = await excessAfter({ transactional: true, kills: 20, steps: ['put', 'write', 'commit', undefined] });
  expect(excess).toEqual({ MongoDB: { n: 0, sum: 0 }, PostgreSQL: { n: 0, sum: 0 } });
});

test('the same counters overcount without transactional', async () => {
  const excess = await excessAfter({ transactional: false, kills: 1, steps: ['write'] });
  expect(excess.MongoDB.n).toBeGreaterThan(0);
  expect(excess.PostgreSQL.n).toBeGreaterThan(0);
});

describe.for(WORLDS)('a counter in %s', ([kind, newWorld]) => {
  async function subscribed(optionsFor) {
    const world = await newWorld();
    const failed = [];
    const transaction = (...args) =>
      world.store.transaction(...args).catch((error) => (failed.push(error), Promise.reject(error)));
    const tailrace = await world.open({ store: { ...world.store, transaction } });
    const subscription = await tailrace.subscribe({ ...JOB, retry: QUICKLY, ...optionsFor({ ...world, failed }) });
    return { ...world, subscription, failed };
  }

  test('is exact when another process repartitions under working owners', async () => {
    const world = await newWorld();
    const owners = range(2).map(() => world.spawn({ transactional: true, partitions: 2 }));
    for (const owner of owners) owner.send('subscribe');
    await Promise.all(owners.map((owner) => owner.waitForLine('subscribed')));
    world.startWriting();
    await Promise.all(owners.map((owner) => owner.waitForLine('reached commit')));
    const admin = (await world.open({ store: world.store })).admin('job');
    for (const partitions of [3, 1, 4, 2]) {
      await admin.repartition(partitions);
      await world.flowing();
      await world.flowing();
    }
    await drain(world, owners);
    expect(await countTheRest(world, { partitions: 2 })).toEqual(world.exact());
  });

  test.for([
    ['applied', true, [1, 2]],
    ['not applied', false, [1, 1, 2]],
  ] as const)('counts once when a commit of unknown result was %s', async ([, applied, expected]) => {
    const calls = [];
    const { subscription, spoilCommit, write, counted, exact, failed } = await subscribed(({ count }) => ({
      retry: { ...QUICKLY, attempts: 1 },
      handler: (change, context) => (calls.push(change.id), count(change, context)),
    }));
    await subscription.caughtUp();
    await spoilCommit(applied);
    for (const _ of range(2)) {
      await write(1);
      await subscription.caughtUp();
    }
    expect([await counted(), calls, failed.length]).toEqual([exact(), expected, 1]);
  });

  test('does not spend retry.attempts on transient errors', async () => {
    let conflicts = 0;
    const { subscription, write, counted, exact } = await subscribed(({ count, client, name }) => ({
      retry: { ...QUICKLY, attempts: 2 },
      async handler(change, context) {
        await count(change, context);
        if (conflicts === 5) return;
        conflicts++;
        if (kind === 'PostgreSQL') return context.transaction.query('DO $$ BEGIN RAISE serialization_failure; END $$');
        const data = { failCommands: ['update'], errorCode: 112, appName: name, namespace: `${name}.counter` };
        await client.db('admin').command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data });
        return count(change, context);
      },
    }));
    await write(1);
    await subscription.caughtUp();
    expect([await counted(), conflicts]).toEqual([exact(), 5]);
  });

  test.for(['handler', 'batchHandler'])('keeps nothing of a %s that throws', async (option) => {
    let failures = 0;
    const { subscription, write, counted, exact } = await subscribed(({ count }) => ({
      async [option](given, context) {
        for (const change of [given].flat()) {
          await count(change, context);
          if (change.id === 3 && failures < 3) throw new Error(`failure ${++failures}`);
        }
      },
    }));
    await write(5);
    await subscription.caughtUp();
    expect([await counted(), failures]).toEqual([exact(), 3]);
  });

  test('cannot be written by a handler that has timed out', async () => {
    const outcomes = [];
    const { subscription, write, counted, exact } = await subscribed(({ count, failed }) => ({
      timeout: 300,
      async handler(change, context) {
        await count(change, context);
        if (outcomes.length > 0) return;
        await until(() => failed.length > 0);
        outcomes.push(await count(change, context).catch((error) => error));
      },
    }));
    await write(1);
    await subscription.caughtUp();
    expect([await counted(), outcomes]).toEqual([exact(), [expect.any(Error)]]);
  });

  test('counts a dead letter once, when it is retried, also if that commit has an unknown result', async () => {
    let broken = true;
    const { subscription, write, counted, exact, spoilCommit } = await subscribed(({ count }) => ({
      retry: { ...QUICKLY, attempts: 2 },
      onFailure: 'dead-letter',
      async handler(change, context) {
        await count(change, context);
        if (broken && change.id === 2) throw new Error('broken');
      },
    }));
    await write(3);
    await subscription.caughtUp();
    expect([await counted(), (await subscription.deadLetters.list()).length]).toEqual([{ n: 2, sum: 4 }, 1]);
    broken = false;
    await spoilCommit(true);
    await subscription.deadLetters.retry();
    await until(async () => (await subscription.deadLetters.list()).length === 0);
    await write(1);
    await subscription.caughtUp();
    expect(await counted()).toEqual(exact());
  });

  test('is exact in the reactive model', async () => {
    const { open, store, count, write, counted, exact } = await newWorld();
    let failures = 0;
    const subscription = await (await open({ store })).use(reactiveModel).subscribe({
      ...JOB,
      retry: QUICKLY,
      handler: (change, context) =>
        defer(async () => {
          await count(change, context);
          if (change.id === 2 && failures === 0) throw new Error(`failure ${++failures}`);
        }),
    });
    await write(3);
    await subscription.caughtUp();
    expect([await counted(), failures]).toEqual([exact(), 1]);
  });
});

test('a transaction that the last owner begins after the takeover is ended too', async () => {
  const { open, store, count, write, counted, exact, name, db } = await countingScene(mongo.url());
  const subscription = await (await open({ store })).subscribe({ ...JOB, retry: QUICKLY, handler: count });
  await write(1);
  await until(async () => (await counted()).n === 1);
  const [locked, thawed] = [gate(), gate()];
  async function freeze(transaction) {
    await count({ id: 100 }, { transaction });
    locked.open();
    await thawed.opened;
    throw new Error('fenced');
  }
  const frozen = mongoStore(db).transaction(freeze, { key: `subscriptions/${name}/job/checkpoint/0`, idleMs: 1 });
  await locked.opened;
  await write(1);
  await subscription.caughtUp({ signal: AbortSignal.timeout(TAKEOVER.timeout) }).finally(thawed.open);
  await expect(frozen).rejects.toThrow('fenced');
  expect(await counted()).toEqual(exact());
});

test('forget leaves only the tombstone of a transactional subscription', async () => {
  const { open, store, count, write, records } = await countingScene(mongo.url());
  const subscription = await (await open({ store })).subscribe({ ...JOB, handler: count });
  await write(1);
  await subscription.caughtUp();
  await subscription.forget();
  expect(await records.distinct('_id', { _id: /^subscriptions/ })).toEqual([expect.stringMatching(/root$/)]);
});

test('Redis is refused by name', async () => {
  const server = await startRedis();
  const redis = new Redis(server.url);
  onTestFinished(() => redis.quit().then(() => server.stop()));
  const tailrace = await (await scene()).open({ store: redisStore(redis) });
  await expect(tailrace.subscribe({ ...JOB, handler() {} })).rejects.toMatchObject(
    coded('MISSING_CAPABILITY', /redisStore has none/),
  );
});

test('a single PostgreSQL client is refused by name', async () => {
  const client = new Client(postgres.url);
  await client.connect();
  onTestFinished(() => client.end());
  const tailrace = await (await scene()).open({ store: postgresStore(client) });
  await expect(tailrace.subscribe({ ...JOB, handler() {} })).rejects.toMatchObject(
    coded('MISSING_CAPABILITY', /postgresStore\(client\), unlike postgresStore\(pool\), has none/),
  );
});

test('a pool of one connection is refused by subscribe', async () => {
  const pool = new Pool({ connectionString: postgres.url, max: 1 });
  onTestFinished(() => pool.end());
  const tailrace = await (await scene()).open({ store: postgresStore(pool) });
  await expect(tailrace.subscribe({ ...JOB, handler() {} })).rejects.toMatchObject(
    coded('INVALID_OPTIONS', /at least 2 connections/),
  );
});

test('a store on a standalone server is refused by subscribe', async () => {
  const server = await startStandalone();
  const client = new MongoClient(server.url('positions'));
  onTestFinished(() => client.close().then(() => server.stop()));
  const tailrace = await (await scene()).open({ store: mongoStore(client.db()) });
  await expect(tailrace.subscribe({ ...JOB, handler() {} })).rejects.toMatchObject(
    coded('MISSING_CAPABILITY', /standalone/),
  );
});
