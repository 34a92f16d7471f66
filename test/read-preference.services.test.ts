import { memoryStore } from '@tailrace/starter';
import { startShardedCluster, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { collect, range, scene } from './support/scene.ts';

const FROM_SECONDARIES = { start: 'snapshot', snapshot: { readFrom: 'secondaries', pageSize: 10 } };

// A router reads from the shard, and a client can also reach that as a plain replica set.
let cluster;
let members;
let setUrl;
beforeAll(async () => {
  cluster = await startShardedCluster({ members: [3], chaining: false });
  const all = cluster.nodes.slice(0, 3).map(({ port }) => {
    const host = `127.0.0.1:${port}`;
    const client = new MongoClient(`mongodb://${host}/?directConnection=true`);
    return { host, client, command: (command) => client.db('admin').command(command) };
  });
  const { primary } = await all[0].command({ hello: 1 });
  members = all.toSorted((a, b) => Number(b.host === primary) - Number(a.host === primary));
  const { config } = await members[0].command({ replSetGetConfig: 1 });
  for (const member of config.members) {
    const index = members.findIndex(({ host }) => host === member.host);
    Object.assign(member, { tags: { use: ['writes', 'serving', 'reports'][index] }, priority: index === 0 ? 1 : 0 });
  }
  await members[0].command({ replSetReconfig: { ...config, version: config.version + 1 } });
  for (const { command } of members) await until(async () => (await command({ hello: 1 })).tags);
  setUrl = `mongodb://${members.map(({ host }) => host).join()}/?replicaSet=shard0`;
});
afterAll(async () => {
  await Promise.all(members?.map(({ client }) => client.close()) ?? []);
  await cluster?.stop();
});

/** Forty orders, and Tailrace on a URL with these options. */
async function reading(serverUrl, options) {
  const at = await scene(cluster.url());
  await at.orders.insertMany(
    range(40).map((_id) => ({ _id })),
    { writeConcern: { w: 3 } },
  );
  const databases = members.map(({ client }) => client.db(at.db.databaseName));
  for (const db of databases) await db.command({ profile: 2 });
  const url = `${serverUrl}${serverUrl.includes('?') ? '&' : '?'}${options}`;
  const tailrace = await at.open({ url, database: at.db.databaseName, store: memoryStore() });
  /** The scan's queries on each member. Only they carry a hint. */
  const queries = () =>
    Promise.all(
      databases.map((db) =>
        db
          .collection('system.profile')
          .find({ 'command.hint': { $exists: true } })
          .toArray(),
      ),
    );
  async function scan() {
    const { subscription, ids } = await collect(tailrace, FROM_SECONDARIES);
    await subscription.caughtUp();
    expect(ids().toSorted((a, b) => a - b)).toEqual(range(40));
    return queries();
  }
  return { ...at, tailrace, queries, scan };
}

const wereAsked = (queries) => queries.map(({ length }) => length > 0);

describe.for([
  ['a replica set', () => setUrl],
  ['a router', () => cluster.url()],
])('through %s', ([, urlOf]) => {
  test('a scan from the secondaries keeps to the first tag set that matches one', async () => {
    const tags = ['use:absent', 'use:writes', 'use:reports', 'use:serving'].map((set) => `readPreferenceTags=${set}`);
    const { scan } = await reading(urlOf(), `readPreference=nearest&${tags.join('&')}`);
    expect(wereAsked(await scan())).toEqual([false, false, true]);
  });

  test('a scan waits, and says so, while no secondary has the tags', async () => {
    const at = await reading(urlOf(), 'readPreference=secondaryPreferred&readPreferenceTags=use:absent');
    await collect(at.tailrace, FROM_SECONDARIES);
    const waiting = await until(() => at.noticesOf('snapshot-waiting')[0], { timeout: 50_000 });
    expect(waiting.reason).toMatch(/waits for a secondary.*absent/);
    expect(wereAsked(await at.queries())).toEqual([false, false, false]);
  });
});

test('a scan passes over a secondary that is staler than maxStalenessSeconds', async () => {
  // The heartbeat's interval counts towards the staleness, which leaves ten seconds of the least maximum.
  const at = await reading(setUrl, 'readPreference=secondary&maxStalenessSeconds=90&heartbeatFrequencyMS=80000');
  const apply = (mode) => members[1].command({ configureFailPoint: 'rsSyncApplyStop', mode });
  const lastWriteOf = async ({ command }) => (await command({ hello: 1 })).lastWrite.lastWriteDate;
  await apply('alwaysOn');
  try {
    await until(async () => (await lastWriteOf(members[0])) - (await lastWriteOf(members[1])) > 10_000, {
      timeout: 40_000,
    });
    await at.scan();
  } finally {
    await apply('off');
  }
  expect(new Set(at.noticesOf('snapshot-member').map(({ host }) => host))).toEqual(new Set([members[2].host]));
});

test('a router is told maxStalenessSeconds', async () => {
  const at = await scene(cluster.url());
  const client = new MongoClient(at.url, {
    readPreference: 'secondary',
    maxStalenessSeconds: 120,
    monitorCommands: true,
  });
  const preferences = [];
  client.on('commandStarted', ({ command }) => command.hint && preferences.push(command.$readPreference));
  onTestFinished(() => client.close());
  const tailrace = await at.open({ client, database: at.db.databaseName, store: memoryStore() });
  await (await collect(tailrace, FROM_SECONDARIES)).subscription.caughtUp();
  expect(preferences[0]).toEqual({ mode: 'secondary', maxStalenessSeconds: 120 });
});

test.for([
  ['secondaryPreferred', 1],
  ['nearest', 1],
  ['primaryPreferred', 0],
])(
  'with the read preference %s, two subscriptions give %i warning that streams read the primary',
  async ([mode, count]) => {
    const at = await scene();
    const client = new MongoClient(at.url, { readPreference: mode });
    onTestFinished(() => client.close());
    const tailrace = await at.open({ client, database: at.db.databaseName });
    for (const id of ['one', 'two']) await collect(tailrace, { id });
    const warnings = at.noticesOf('setup-warning').filter(({ message }) => /read from the primary/.test(message));
    expect(warnings).toHaveLength(count);
  },
);
