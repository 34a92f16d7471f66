import { reactiveModel } from '@tailrace/reactive';
import { until } from '@tailrace/test-rig';
import { defer } from 'rxjs';
import { expect, test } from 'vitest';
import { range } from '../support/scene.ts';

export const JOB = { id: 'job', collection: 'orders', transactional: true };
export const QUICKLY = { min: 1, max: 5 };
/** Half the minute for which MongoDB keeps an abandoned transaction. A busy machine needs much of it. */
export const TAKEOVER = { timeout: 30_000 };

const endOf = async (program) => ({ ...(await program.exited), stderr: program.stderr });

/** Kills one owner after another, and freezes the last. A step of `undefined` is whatever it happens to be doing. */
async function killOwners(world, { transactional, kills, steps }) {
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

/** How much more than the true values the counter holds after the kills. */
async function excessAfter(world, settings) {
  await killOwners(world, settings);
  const { n, sum } = await countTheRest(world);
  return { n: n - world.exact().n, sum: sum - world.exact().sum };
}

/** Kills the owner at each step of a transaction in turn. `newWorld` gives a `countingScene`. */
export function testKills(kills, newWorld) {
  test.for([kills])('is exact after %i kills and a frozen owner', { timeout: 300_000 }, async () => {
    const steps = ['put', 'write', 'commit', undefined];
    expect(await excessAfter(await newWorld(), { transactional: true, kills, steps })).toEqual({ n: 0, sum: 0 });
  });
}

/** Tests a counter that is kept in the database `kind`, beside the store. `newWorld` gives a `countingScene` on it. */
export function exactlyOnceSuite(kind, newWorld) {
  test('overcounts without transactional', async () => {
    const { n } = await excessAfter(await newWorld(), { transactional: false, kills: 1, steps: ['write'] });
    expect(n).toBeGreaterThan(0);
  });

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
}
