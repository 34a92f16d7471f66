import { Codec } from '@tailrace/core';
import { startProgram, until } from '@tailrace/test-rig';
import { Decimal128, Long, ObjectId } from 'mongodb';
import { expect, onTestFinished, test } from 'vitest';
import { deadLettersSuite } from './suites/dead-letters.ts';
import { insertInvalidText } from './support/invalid-text.ts';
import { nameOf, PARKING } from './support/letters.ts';
import { coded, collect, EAGER, range, scene, sharedServer } from './support/scene.ts';

const refuse = () => Promise.reject(new Error('no'));

deadLettersSuite('MongoDB', sharedServer);

test.for([
  ['letter', '/dead/letter/'],
  ['page', '/dead/page/'],
  ['checkpoint', '"parked"'],
])('a kill -9 after writing the %s leaves exactly one letter', async ([record, killAfter]) => {
  const { url, orders, open, records } = await scene();
  const file = new URL('support/parking-consumer.js', import.meta.url);
  const program = startProgram(file, { args: [JSON.stringify({ url, killAfter })] });
  onTestFinished(() => program[Symbol.asyncDispose]());
  await program.waitForLine('ready');
  const names = ['slow', 'earlier', 'bad'];
  await orders.insertMany(names.map((name) => ({ _id: { key: name === 'slow' ? 1 : 2, name }, name })));
  expect((await program.exited).signal).toBe('SIGKILL');

  const calls = [];
  const handler = (change) => (calls.push(nameOf(change)), nameOf(change) === 'bad' ? refuse() : undefined);
  const subscription = await (await open(EAGER)).subscribe({ ...PARKING, keyBy: '_id.key', handler });
  await subscription.caughtUp();
  expect(calls).toEqual(record === 'checkpoint' ? ['slow'] : names);
  expect((await subscription.deadLetters.list()).map(({ change }) => nameOf(change))).toEqual(['bad']);
  expect(await records.countDocuments({ _id: /dead\/letter/ })).toBe(1);
});

test('a kill -9 while letters are retried loses none, and repeats only those whose removal was not stored', async () => {
  const { url, orders, open } = await scene();
  const tailrace = await open(EAGER);
  const options = { ...PARKING, keyBy: '_id.key' };
  const first = await tailrace.subscribe({ ...options, handler: refuse });
  await orders.insertMany(range(300).map((step) => ({ _id: { key: 2 + (step % 3), step }, name: 'letter' })));
  await first.caughtUp();
  await first.stop();
  const { deadLetters } = tailrace.admin('job');
  await deadLetters.retry();

  // Its claim has the count of 300, so the kill comes after a write that has removed some.
  const args = [JSON.stringify({ url, killAfter: '"count":(?!300)' })];
  await using program = startProgram(new URL('support/parking-consumer.js', import.meta.url), { args });
  expect((await program.exited).signal).toBe('SIGKILL');
  const left = (await deadLetters.list()).map(({ change }) => change.id.step);
  expect(left.length).toBeLessThan(300);

  const { changes } = await collect(tailrace, options);
  await until(async () => (await tailrace.admin('job').describe()).partitions[0].deadLetters === 0);
  for (const key of range(3)) {
    const ofKey = (steps) => steps.filter((step) => step % 3 === key);
    expect(ofKey(changes.map(({ id }) => id.step))).toEqual(ofKey(range(300)).slice(100 - ofKey(left).length));
  }
});

/** The driver writes no date outside JavaScript's range, so the server makes them. */
async function insertFarDate({ db }, ms) {
  const far = { $toDate: Long.fromBigInt(ms) };
  await db.aggregate([{ $documents: [{ _id: far, far }] }, { $merge: 'orders' }]).toArray();
}

test.for(['now', 'snapshot'])('letters keep every byte, and distinct ids apart (start: %s)', async (start) => {
  const at = await scene();
  const tailrace = await at.open(EAGER);
  const options = { ...PARKING, start, handler: refuse };
  let subscription = start === 'now' && (await tailrace.subscribe(options));
  const values = [2n ** 53n, 2n ** 53n + 1n].map((value) => Long.fromBigInt(value));
  values.push(Decimal128.fromString('0.1000000000000000000000000000000010'));
  await at.orders.insertMany([...values.map((_id) => ({ _id, value: _id })), { _id: 1, text: 'ø"'.repeat(150_000) }]);
  for (const ms of [2n ** 62n, 2n ** 62n + 1n]) await insertFarDate(at, ms);
  await insertInvalidText(at);
  subscription ||= await tailrace.subscribe(options);
  await subscription.caughtUp();
  await subscription.stop();

  const { deadLetters } = tailrace.admin('job');
  const letters = await deadLetters.list();
  const hex = (all) => all.map((bytes) => Buffer.from(bytes).toString('hex')).toSorted();
  const stored = hex(
    await at.orders
      .find({}, { raw: true })
      .map((raw) => Buffer.from(raw))
      .toArray(),
  );
  const bytesOf = ({ change }) => subscription.capability(Codec).bson(change).document;
  expect(hex(letters.map(bytesOf))).toEqual(stored);
  expect(letters.map(({ behind }) => behind)).toEqual(range(7).map(() => undefined));
  expect(await at.records.countDocuments({ _id: /letter.*chunk/ })).toBeGreaterThan(1);

  await deadLetters.retry();
  const seen = await collect(tailrace, { ...PARKING, start });
  await seen.subscription.caughtUp();
  const left = await deadLetters.list();
  expect(left).toMatchObject([{ change: { id: 'bad' }, error: coded('UNDECODABLE_CHANGE') }]);
  expect(hex([...seen.changes.map((change) => ({ change })), ...left].map(bytesOf))).toEqual(stored);
  expect(await at.records.countDocuments({ _id: /chunk/ })).toBe(0);
});

test.for([undefined, '_id.key'])(
  'a repartition puts letters where the server sends their keys (keyBy: %s)',
  async (keyBy) => {
    const { orders, open } = await scene();
    const tailrace = await open({ ...EAGER, lease: { heartbeat: 50 } });
    const handled = [];
    const handler = ({ type, id }) => (type === 'insert' ? refuse() : void handled.push(id));
    const subscription = await tailrace.subscribe({ ...PARKING, keyBy, handler });
    const keys = [...range(8), 'text', new ObjectId(), Long.fromBigInt(2n ** 60n), Decimal128.fromString('1.50')];
    await orders.insertMany(keys.map((key) => ({ _id: { key } })));
    await subscription.caughtUp();
    await (await open()).admin('job').repartition(3);
    await orders.deleteMany({});
    await subscription.caughtUp();
    const letters = await subscription.deadLetters.list();
    expect([handled, letters.filter(({ behind }) => behind).length]).toEqual([[], keys.length]);
    expect(new Set(letters.map(({ partition }) => partition)).size).toBeGreaterThan(1);
  },
);
