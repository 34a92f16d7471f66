import { memoryStore } from '@tailrace/starter';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { collect, gate, range, scene } from './support/scene.ts';

let server;
let members;
beforeAll(async () => {
  // With users, so that the direct connections must carry the credentials.
  server = await startReplicaSet({ members: 3, auth: true, chaining: false });
  const { username, password } = new URL(server.url().replace(/,[^/]*/, ''));
  members = server.nodes.map((node) => {
    const host = `127.0.0.1:${node.port}`;
    const client = new MongoClient(`mongodb://${username}:${password}@${host}/?directConnection=true`);
    return { node, host, client, command: (command) => client.db('admin').command(command) };
  });
});
afterAll(async () => {
  await Promise.all(members?.map(({ client }) => client.close()) ?? []);
  await server?.stop();
});

/** Waits for a primary and two secondaries. */
function roles() {
  return until(async () => {
    const hellos = await Promise.all(members.map(({ command }) => command({ hello: 1 }).catch(() => ({}))));
    const primary = members.find((_, index) => hellos[index].isWritablePrimary);
    const secondaries = members.filter((_, index) => hellos[index].secondary);
    return primary && secondaries.length === 2 && { primary, secondaries };
  });
}

async function failPoint(targets, configureFailPoint) {
  const set = (mode) => Promise.all(targets.map(({ command }) => command({ configureFailPoint, mode })));
  await set('alwaysOn');
  onTestFinished(() => set('off'));
  return () => set('off');
}

/** Counts the scan's queries on a member. Only they carry a hint. */
async function scansOn({ client }, { db }) {
  const own = client.db(db.databaseName);
  await own.command({ profile: 2 });
  return () => own.collection('system.profile').countDocuments({ 'command.hint': { $exists: true } });
}

const TWO_ENDED = { start: 'snapshot', snapshot: { readFrom: 'secondaries', pageSize: 20 } };
const ascending = (ids) => ids.toSorted((a, b) => a - b);

test('writes that a majority does not have yet when the scan runs are not lost', async () => {
  const { secondaries } = await roles();
  const { open, insert, orders } = await scene(server.url());
  await insert(...range(10));
  const resume = await failPoint(secondaries, 'stopReplProducer');
  // A batch that was already on its way may still arrive, so write until one stays behind.
  const alone = { writeConcern: { w: 1 } };
  await until(async () => {
    const { matchedCount } = await orders
      .updateOne({ _id: 0 }, { $inc: { n: 1 } }, { writeConcern: { w: 2, wtimeoutMS: 200 } })
      .catch(() => ({}));
    return matchedCount === undefined;
  });
  await orders.insertOne({ _id: 10 }, alone);
  await orders.updateOne({ _id: 1 }, { $set: { n: 1 } }, alone);
  await orders.deleteOne({ _id: 2 }, alone);

  const copy = new Map();
  const scanned = gate();
  const { subscription } = await collect(await open({ store: memoryStore() }), {
    start: 'snapshot',
    snapshot: { pageSize: 3 },
    onSnapshot: ({ phase }) => phase === 'end' && scanned.open(),
    handler: (change) => (change.removed ? copy.delete(change.id) : copy.set(change.id, change.document)),
  });
  await scanned.opened;
  expect([copy.has(2), copy.has(10)]).toEqual([true, false]);
  await resume();
  await subscription.caughtUp();
  expect(copy).toEqual(new Map((await orders.find().toArray()).map((document) => [document._id, document])));
});

test('a two-ended scan reads each row once, from both secondaries and never from the primary', async () => {
  const { primary, secondaries } = await roles();
  const at = await scene(server.url());
  await at.orders.insertMany(
    range(2000).map((_id) => ({ _id })),
    { writeConcern: { w: 3 } },
  );
  const counts = await Promise.all([primary, ...secondaries].map((member) => scansOn(member, at)));
  const tailrace = await at.open();
  const ids = [];
  for (const stopAt of [333, Infinity]) {
    const handler = async ({ id }) => {
      await until(() => at.noticesOf('snapshot-member').length >= 2);
      if (ids.push(id) === stopAt) await subscription.stop();
    };
    const { subscription } = await collect(tailrace, { ...TWO_ENDED, handler });
    await subscription.caughtUp().catch(() => {});
  }
  expect(ascending(ids)).toEqual(range(2000));
  expect(ids.indexOf(1999)).toBeLessThan(200);
  expect((await Promise.all(counts.map((count) => count()))).map(Math.sign)).toEqual([0, 1, 1]);
});

test('a secondary that lags behind T0 is waited for, and not read stale', async () => {
  const { secondaries } = await roles();
  const { open, insert, noticesOf } = await scene(server.url());
  await insert(-1);
  const resume = await failPoint(secondaries.slice(0, 1), 'rsSyncApplyStop');
  await insert(...range(200));
  const ids = [];
  const handler = async ({ id }) => ids.push(id) && until(() => noticesOf('snapshot-member').length >= 2);
  const { subscription } = await collect(await open(), { ...TWO_ENDED, handler });
  await subscription.caughtUp();
  await resume();
  expect(ascending(ids)).toEqual(range(201, -1));
});

test('with one secondary killed and the other promoted, the scan waits, says so, and then gives every row', async () => {
  const { primary, secondaries } = await roles();
  const [killed, promoted] = secondaries;
  const at = await scene(server.url());
  await at.orders.insertMany(
    range(3000).map((_id) => ({ _id })),
    { writeConcern: { w: 3 } },
  );
  const scansOnPromoted = await scansOn(promoted, at);
  const [first, second] = [gate(), gate()];
  const ids = [];
  const handler = ({ id }) => ({ 300: first.opened, 900: second.opened })[ids.push(id)];
  // A store that waits for the election would be the status's reason instead.
  const { subscription } = await collect(await at.open({ store: memoryStore() }), { ...TWO_ENDED, handler });
  await until(() => ids.length === 300 && at.noticesOf('snapshot-member').length === 2);
  await killed.node.kill('SIGKILL');
  first.open();
  await until(() => ids.length === 900);

  // The old primary will be the only secondary, and it refuses to be one until the test allows.
  await until(() => promoted.command({ replSetStepUp: 1 }).catch(() => false));
  await until(async () => (await promoted.command({ hello: 1 })).isWritablePrimary);
  await until(() => primary.command({ replSetMaintenance: true }).catch(() => false));
  const waits = () =>
    expect.poll(() => subscription.status().reason, { timeout: 20_000 }).toMatch(/waits for a secondary/);
  // The driver can take half a second to report a promotion, in which the scan could finish.
  await waits();
  second.open();
  await waits();
  expect(subscription.status().state).toBe('catching-up');
  const served = await scansOnPromoted();
  expect([served > 0, ids.length < 3000]).toEqual([true, true]);

  await primary.command({ replSetMaintenance: false });
  await subscription.caughtUp();
  expect(ascending(ids)).toEqual(range(3000));
  expect(await scansOnPromoted()).toBe(served);
  await killed.node.restart();
});
