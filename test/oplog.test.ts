import { randomBytes } from 'node:crypto';
import { reactiveModel } from '@tailrace/reactive';
import { Head, memoryStore } from '@tailrace/starter';
import { rollOplog, startReplicaSet, until } from '@tailrace/test-rig';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { coded, collect, EAGER, gate, range, scene } from './support/scene.ts';
import { onOneCursor } from './support/sharing.ts';

let server;
beforeAll(async () => {
  server = await startReplicaSet({ smallOplog: true });
});
afterAll(() => server?.stop());

/** Rolls the oplog, and waits until a position from after that is stored. */
async function quietSpell({ client, storedPosition }, tailrace) {
  await rollOplog(client);
  const head = tailrace.capability(Head);
  const now = await head.read({ source: { collection: 'orders' }, signal: new AbortController().signal });
  await until(async () => head.reached((await storedPosition()) ?? '', now));
}

describe('after a quiet spell longer than the oplog', () => {
  test.for(['blocking', 'reactive'])('a pause and a restart go on with no repeat (%s)', async (name) => {
    const at = await scene(server.url());
    const modelOf = (tailrace) => (name === 'reactive' ? tailrace.use(reactiveModel) : tailrace);
    const tailrace = await at.open(EAGER);
    const first = await collect(modelOf(tailrace));
    await at.insert(1);
    await first.upTo(1);
    await quietSpell(at, tailrace);
    await first.subscription.pause();
    await at.insert(2);
    await first.subscription.resume();
    expect(await first.upTo(2)).toEqual([1, 2]);

    await quietSpell(at, tailrace);
    await tailrace.close();
    await at.insert(3);
    expect(await (await collect(modelOf(await at.open()))).upTo(3)).toEqual([3]);
    expect(at.fatal).toEqual([]);
  });

  test('a standby takes over with no repeat', async () => {
    const at = await scene(server.url());
    const program = at.spawn(EAGER);
    await program.waitForLine('ready');
    await at.insert(1);
    await program.waitForLine('1');
    const tailrace = await at.open();
    const standby = await collect(tailrace);
    await quietSpell(at, tailrace);
    program.kill('SIGKILL');
    await program.exited;
    await at.insert(2);
    expect([await standby.upTo(2), at.fatal]).toEqual([[2], []]);
  });

  test('a killed process goes on, although its filter matched none of the writes', async () => {
    const at = await scene(server.url());
    const filter = { where: { _id: { $gt: 0 } } };
    const program = at.spawn({ ...EAGER, filter });
    await program.waitForLine('ready');
    await at.insert(1, -1);
    await program.waitForLine('1');
    const tailrace = await at.open();
    await quietSpell(at, tailrace);
    program.kill('SIGKILL');
    await program.exited;
    await at.insert(2);
    expect(await (await collect(tailrace, { filter })).upTo(2)).toEqual([2]);
  });
});

describe('when history is lost', () => {
  async function stoppedTooLong() {
    const at = await scene(server.url());
    const tailrace = await at.open();
    await (await collect(tailrace)).subscription.stop();
    await at.insert('lost');
    await rollOplog(at.client);
    return { ...at, tailrace };
  }

  test('subscribe is refused, naming the time and the ways out, until a reset', async () => {
    const { tailrace, insert, noticesOf } = await stoppedTooLong();
    const refusal = coded('HISTORY_LOST', /"job".*\d{4}-\d\d-\d\dT.*onHistoryLost: 'skip'.*reset/);
    await expect(collect(tailrace)).rejects.toMatchObject(refusal);
    await expect(collect(tailrace)).rejects.toMatchObject(refusal);
    expect(noticesOf('reopening')).toEqual([]);

    await tailrace.admin('job').reset({ to: 'now' });
    await insert('marker');
    expect(await (await collect(tailrace)).upTo('marker')).toEqual(['marker']);
  });

  test("'skip' reports one gap, and still delivers all that followed subscribe", async () => {
    const { open, insert } = await stoppedTooLong();
    const tailrace = await open({ autoStart: false });
    const gaps = [];
    const options = { onHistoryLost: 'skip', onGap: (event) => void gaps.push(event) };
    const seen = await collect(tailrace, options);
    await insert(1);
    await tailrace.start();
    expect(await seen.upTo(1)).toEqual([1]);
    await seen.subscription.stop();
    await insert(2);
    expect(await (await collect(tailrace, options)).upTo(2)).toEqual([2]);
    expect(gaps).toEqual([{ reason: 'history-lost' }]);
  });

  test('members of a shared cursor each meet their own policy, and one whose position is newer meets none', async () => {
    const at = await scene(server.url());
    const tailrace = await at.open({ store: memoryStore() });
    const gaps = [];
    const subscribe = (id, onHistoryLost) => collect(tailrace, { id, onHistoryLost, onGap: () => void gaps.push(id) });
    const failing = await subscribe('failing', 'fail');
    const skipping = await Promise.all(range(4).map((n) => subscribe(`skipping${n}`, 'skip')));
    const newer = await subscribe('newer', 'fail');
    await Promise.all([failing, ...skipping].map(({ subscription }) => subscription.pause()));
    await rollOplog(at.client);
    await newer.subscription.caughtUp();
    await newer.subscription.pause();
    await at.insert(1);
    await Promise.all([failing, ...skipping, newer].map(({ subscription }) => subscription.resume()));

    expect(await failing.subscription.closed).toMatchObject(coded('HISTORY_LOST', /"failing"/));
    await until(() => gaps.length === 4);
    await at.insert(2);
    expect(await Promise.all([...skipping, newer].map(({ upTo }) => upTo(2)))).toEqual([[2], [2], [2], [2], [1, 2]]);
    await onOneCursor(tailrace, 5);
    expect(gaps.sort((a, b) => a.localeCompare(b))).toEqual(range(4).map((n) => `skipping${n}`));
  });

  test("'snapshot' reports the gap, and rebuilds in a new generation", async () => {
    const { tailrace, insert } = await stoppedTooLong();
    const log = [];
    const { subscription } = await collect(tailrace, {
      onHistoryLost: 'snapshot',
      onGap: ({ reason }) => void log.push(reason),
      onSnapshot: ({ phase }) => void log.push(phase),
      handler: ({ type, id }) => void log.push(`${type} ${id}`),
    });
    await subscription.caughtUp();
    await insert(1);
    await subscription.caughtUp();
    expect(log).toEqual(['history-lost', 'begin', 'snapshot lost', 'end', 'insert 1']);
    expect((await subscription.describe()).generation).toBe(2);
  });

  test.for([1, 2])('a scan that the oplog outruns %i times gets one more try', async (times) => {
    const { open, insert, client, noticesOf } = await scene(server.url());
    await insert(...range(30));
    const tailrace = await open();
    const log = [];
    const options = {
      start: 'snapshot',
      snapshot: { pageSize: 5 },
      onSnapshot: ({ phase }) => void log.push(phase),
      handler: ({ id }) => id === 0 && log.length <= times && rollOplog(client),
    };
    const { subscription } = await collect(tailrace, options);
    const outcome = await subscription.caughtUp().catch((error) => error);
    expect([noticesOf('snapshot-outrun').length, noticesOf('gap').length]).toEqual([1, 1]);
    expect(log).toEqual(times === 1 ? ['begin', 'begin', 'end'] : ['begin', 'begin']);
    expect(outcome?.message ?? 'none').toMatch(times === 1 ? /^none$/ : /^HISTORY_LOST.*Enlarge the oplog/);

    // The count is stored, so a crash loop cannot scan for ever.
    await subscription.stop();
    const restarted = await collect(tailrace, options);
    expect((await restarted.subscription.caughtUp().catch((error) => error))?.code).toBe(outcome?.code);
  });

  test('an end hook that keeps outlasting the oplog does not rebuild for ever', async () => {
    const { open, client, noticesOf } = await scene(server.url());
    const onSnapshot = ({ phase }) => phase === 'end' && rollOplog(client);
    const { subscription } = await collect(await open(), { start: 'snapshot', onHistoryLost: 'snapshot', onSnapshot });
    expect(await subscription.closed).toMatchObject(coded('HISTORY_LOST', /twice/));
    expect(noticesOf('snapshot-started')).toHaveLength(2);
  });

  test('a start or a reset before the oplog is refused, and nothing is stored or changed', async () => {
    const { tailrace } = await stoppedTooLong();
    const start = new Date(Date.now() - 3_600_000);
    await expect(collect(tailrace, { id: 'new', start })).rejects.toMatchObject(coded('HISTORY_LOST'));
    await expect(tailrace.admin('new').describe()).rejects.toMatchObject(coded('UNKNOWN_ID'));
    await expect(tailrace.admin('job').reset({ to: start })).rejects.toMatchObject(coded('HISTORY_LOST'));
    expect((await tailrace.admin('job').describe()).generation).toBe(1);
  });

  test('a slow handler whose cursor the oplog overtakes fails once, with no reopening', async () => {
    const { open, orders, client, fatal, noticesOf, cursors } = await scene(server.url());
    const slow = gate();
    const ids = [];
    const tailrace = await open({ store: memoryStore() });
    const handler = async ({ id }) => ids.push(id) && slow.opened;
    const { subscription } = await collect(tailrace, { handler });
    // Write until the reader has stopped reading ahead, which leaves its cursor idle.
    let written = 0;
    await until(async () => {
      await orders.insertMany(range(500).map(() => ({ _id: written++, pad: randomBytes(16) })));
      return written > 8000 && (await cursors())[0]?.type === 'idleCursor';
    });
    await orders.insertOne({ _id: written });
    await rollOplog(client);
    slow.open();

    expect(await subscription.closed).toMatchObject(coded('HISTORY_LOST'));
    expect(fatal).toHaveLength(1);
    expect(noticesOf('reopening')).toEqual([]);
    expect(ids).toEqual(range(ids.length));
    expect(subscription.status()).toMatchObject({ state: 'failed', reason: expect.stringContaining('HISTORY_LOST') });
  });
});
