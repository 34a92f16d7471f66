import { setTimeout as sleep } from 'node:timers/promises';
import { memoryStore } from '@tailrace/starter';
import { startProgram, startProxy, startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { collect, gate, range, scene } from './support/scene.ts';

const DUPLICATE_KEY = 11000;
/** Far beyond the deadline of `close`, and short of the 30 s after which the driver gives up on a node by itself. */
const EXIT = { timeout: 15_000 };
const CLEAN_EXIT = { code: 0, signal: null, stderr: '' };

let server;
let members;
beforeAll(async () => {
  server = await startReplicaSet({ members: 3 });
  members = server.nodes.map((node) => {
    const client = new MongoClient(`mongodb://127.0.0.1:${node.port}/?directConnection=true`, {
      heartbeatFrequencyMS: 500,
    });
    return { node, client, command: (command) => client.db('admin').command(command) };
  });
});
afterAll(async () => {
  await Promise.all(members?.map(({ client }) => client.close()) ?? []);
  await server?.stop();
});

/** Waits until one of them is the primary, and the others are secondaries. */
function roles(among = members) {
  return until(async () => {
    const hellos = await Promise.all(among.map(({ command }) => command({ hello: 1 }).catch(() => ({}))));
    const primary = among.find((_, index) => hellos[index].isWritablePrimary);
    const secondaries = among.filter((_, index) => hellos[index].secondary);
    return primary && secondaries.length === among.length - 1 && { primary, secondaries };
  });
}

const onEach = (some, command) => Promise.all(some.map((member) => member.command(command)));

function spawn(settings) {
  const program = startProgram(new URL('support/failover-consumer.js', import.meta.url), {
    args: [JSON.stringify(settings)],
  });
  onTestFinished(() => program[Symbol.asyncDispose]());
  const events = (wanted) => program.lines.map((line) => JSON.parse(line)).filter(({ type }) => type === wanted);
  let exit;
  void program.exited.then((ended) => (exit = ended));
  return {
    events,
    output: () => [...program.lines.slice(-15), program.stderr].join('\n'),
    ids: () => events('change').map(({ id }) => id),
    owns: () => events('assigned').at(-1)?.owns ?? [],
    async close() {
      program.kill('SIGTERM');
      await program.waitForLine('"closed"', EXIT);
      await until(() => exit, { ...EXIT, message: 'the process to exit by itself' });
      return { ...exit, stderr: program.stderr };
    },
  };
}

/** Inserts 0, 1, 2 and so on, each until a majority has it. A try on a frozen primary never ends. */
function keepWriting(orders) {
  let count = 0;
  let stopped = false;
  const insert = (_id) =>
    orders.insertOne({ _id }).then(
      () => true,
      ({ code }) => code === DUPLICATE_KEY,
    );
  const writing = (async () => {
    for (; !stopped; count++) await until(() => Promise.race([insert(count), sleep(1000)]), { timeout: 50_000 });
  })();
  const stop = () => ((stopped = true), writing.then(() => count));
  onTestFinished(stop);
  return { count: () => count, stop };
}

test('two processes keep their partitions, and lose and repeat nothing, whatever happens to the primary', async () => {
  await roles();
  const { url, orders } = await scene(server.url());
  // The watchdog is too slow to help, so it must be the topology that tells.
  const slowWatchdog = { url: `${url}&connectTimeoutMS=5000`, watchdog: { timeout: '5m' } };
  const settings = { ...slowWatchdog, partitions: 4, lease: { ttl: '5s' } };
  const pods = [spawn(settings), spawn(settings)];
  await until(() => pods.every(({ owns }) => owns().length === 2), {
    message: () => pods.map(({ output }) => output()),
  });
  const owned = pods.map(({ owns }) => owns());
  const writer = keepWriting(orders);
  const handled = () => pods.flatMap(({ ids }) => ids());
  async function flows() {
    const wanted = writer.count() + 20;
    const message = () =>
      [`${wanted} changes, of which ${writer.count()} are written`, ...pods.map(({ output }) => output())].join('\n');
    await until(() => handled().filter((id) => id < wanted).length >= wanted, { timeout: 40_000, message });
  }
  await flows();

  const killed = await roles();
  // No election until the leases have lapsed, as happens at the default settings.
  await onEach(killed.secondaries, { replSetFreeze: 60 });
  await killed.primary.node.kill('SIGKILL');
  await until(() => pods.every(({ events }) => events('lease-lapsed').length > 0));
  await onEach(killed.secondaries, { replSetFreeze: 0 });
  await flows();
  await killed.primary.node.restart();

  const steppedDown = await roles();
  await steppedDown.primary.command({ replSetStepDown: 5, secondaryCatchUpPeriodSecs: 5 });
  await roles();
  await flows();

  const frozen = await roles();
  onTestFinished(() => frozen.primary.node.kill('SIGCONT'));
  const reopened = pods.map(({ events }) => events('reopening').length);
  await frozen.primary.node.kill('SIGSTOP');
  await roles(frozen.secondaries);
  await flows();
  for (const [index, { events }] of pods.entries())
    expect(events('reopening')[reopened[index]].error).toMatch(/stepped down or is out of reach/);

  const count = await writer.stop();
  await until(() => handled().length >= count);
  expect(handled().toSorted((a, b) => a - b)).toEqual(range(count));
  expect(pods.map(({ owns }) => owns())).toEqual(owned);
  expect(pods.flatMap(({ events }) => [...events('failed'), ...events('expelled')])).toEqual([]);
  expect(await Promise.all(pods.map((pod) => pod.close()))).toEqual(pods.map(() => CLEAN_EXIT));
}, 120_000);

test('a write that is rolled back reaches neither a stream nor a snapshot', async () => {
  const { primary, secondaries } = await roles();
  const { open, orders, insert } = await scene(server.url());
  await orders.insertMany([{ _id: 1 }, { _id: 2 }], { writeConcern: { w: 3 } });
  const tailrace = await open({ store: memoryStore() });
  const stream = await collect(tailrace);
  await stream.subscription.caughtUp();
  const rollbacks = async () => (await primary.command({ replSetGetRBID: 1 })).rbid;
  const before = await rollbacks();

  const replicate = (mode) => onEach(secondaries, { configureFailPoint: 'stopReplProducer', mode });
  await replicate('alwaysOn');
  onTestFinished(() => replicate('off'));
  // A batch that was already on its way may still arrive, so write until one stays behind.
  const elsewhere = primary.client.db(orders.dbName).collection('elsewhere');
  const soon = { writeConcern: { w: 2, wtimeoutMS: 200 } };
  await until(async () => !(await elsewhere.insertOne({}, soon).catch(() => false)));
  const alone = { writeConcern: { w: 1, journal: true } };
  await orders.insertOne({ _id: 'doomed' }, alone);
  await orders.updateOne({ _id: 1 }, { $set: { doomed: true } }, alone);
  await orders.deleteOne({ _id: 2 }, alone);

  const scanned = gate();
  const onSnapshot = ({ phase }) => phase === 'end' && scanned.open();
  const snapshot = await collect(tailrace, { id: 'snapshot', start: 'snapshot', onSnapshot });
  await scanned.opened;
  // Its start is the time of a write that will never have been.
  const late = await collect(tailrace, { id: 'late' });

  await primary.node.kill('SIGKILL');
  await replicate('off');
  await roles(secondaries);
  await insert(3);
  await primary.node.restart();
  await until(async () => (await rollbacks().catch(() => before)) > before);
  await insert(4);
  expect([await stream.upTo(4), await late.upTo(4)]).toEqual([range(2, 3), range(2, 3)]);
  await snapshot.upTo(4);
  expect(snapshot.changes.map(({ document }) => document)).toEqual(range(4, 1).map((_id) => ({ _id })));
});

test('a process closes and exits while its sockets are silent, or its primary is frozen', async () => {
  const { primary } = await roles();
  const { url, db, insert } = await scene(server.url());
  await using silent = await startProxy(primary.node.port);
  await using unreachable = await startProxy(primary.node.port);
  const through = ({ port }) => `mongodb://127.0.0.1:${port}/${db.databaseName}?directConnection=true`;
  const pods = [through(silent), through(unreachable), url].map((url) =>
    spawn({ url, partitions: 3, watchdog: { timeout: '1s' } }),
  );
  await until(() => pods.every(({ owns }) => owns().length === 1));
  await insert(...range(30));
  await until(() => pods.every(({ ids }) => ids().length > 0));

  const reopenings = () => pods[1].events('reopening').length;
  const before = reopenings();
  unreachable.swallow();
  unreachable.silence();
  await until(() => reopenings() >= before + 2);
  silent.silence();
  onTestFinished(() => primary.node.kill('SIGCONT'));
  await primary.node.kill('SIGSTOP');
  expect(await Promise.all(pods.map((pod) => pod.close()))).toEqual(pods.map(() => CLEAN_EXIT));
});
