import { blockingModel } from '@tailrace/blocking';
import { CHANGE_TYPES } from '@tailrace/core';
import { memoryFeed, testChange, testContext } from '@tailrace/testing';
import { expect, onTestFinished, test } from 'vitest';

test('with no arguments a change is an insert whose ids agree', () => {
  const change = testChange();
  const key = { _id: change.id };
  expect(change).toMatchObject({ type: 'insert', removed: false, documentKey: key, document: key });
  expect(testChange().id).not.toBe(change.id);
});

test('a change is in a transaction only if it is given one', () => {
  expect(testChange()).toHaveProperty('transactionId', undefined);
  expect(testChange({ type: 'delete', transactionId: 'first' }).transactionId).toBe('first');
});

test('removed follows from the type, and from a lookup that found nothing', () => {
  expect(CHANGE_TYPES.filter((type) => testChange({ type }).removed)).toEqual(['delete', 'leave']);
  expect(testChange({ type: 'update', document: null })).toMatchObject({ removed: true, document: undefined });
  expect(testChange({ type: 'update', images: 'none' })).toMatchObject({ removed: false, document: undefined });
  expect(testChange({ type: 'delete' }).document).toBeUndefined();
});

test.for([{ id: 0 }, { documentKey: { _id: 0 } }, { document: { _id: 0 } }, { before: { _id: 0 } }])(
  'the id in %j reaches every field',
  (fields) => {
    const change = testChange({ type: 'replace', document: { total: 2 }, before: { total: 1 }, ...fields });
    expect([change.id, change.documentKey._id, change.document._id, change.before._id]).toEqual([0, 0, 0, 0]);
  },
);

test('an update has a whole description, and a shard key stays in the document key', () => {
  const change = testChange({ type: 'update', id: 1, documentKey: { region: 'eu' }, update: { removedFields: ['a'] } });
  expect(change.update).toEqual({ updatedFields: {}, removedFields: ['a'], truncatedArrays: [] });
  expect(change.documentKey).toEqual({ _id: 1, region: 'eu' });
});

test('each change has a higher version than the last, whatever its time', () => {
  const [first, second] = [testChange(), testChange({ time: new Date(0) })];
  expect(second.version > first.version).toBe(true);
  expect(second.position).not.toBe(first.position);
  expect(testChange({ version: 'v', position: 'p' })).toMatchObject({ version: 'v', position: 'p' });
});

test('each change has a new event id, unless one is given', () => {
  expect(testChange().eventId).not.toBe(testChange().eventId);
  expect(testChange({ eventId: 'again' }).eventId).toBe('again');
});

test.for([
  [{ id: 1, document: { _id: 2 } }, /one document/],
  [{ type: 'delete', document: {} }, /no option "document"/],
  [{ removed: true }, /no option "removed"/],
  [{ type: 'upsert' }, /type must be/],
  [{ document: null }, /document must be an object/],
  [{ type: 'update', images: 'none', document: {} }, /has no document/],
  [{ type: 'update', update: { total: 1 } }, /no option "total"/],
])('a change that no source could give is refused: %j', ([fields, message]) => {
  expect(() => testChange(fields)).toThrow(message);
});

test('a context takes overrides, and refuses a misspelt one', () => {
  const signal = AbortSignal.abort();
  expect(testContext()).toMatchObject({ attempt: 1, fence: 1, signal: { aborted: false } });
  expect(testContext({ attempt: 3, signal })).toMatchObject({ attempt: 3, signal, partition: { index: 0, count: 1 } });
  expect(() => testContext({ attempts: 3 })).toThrow(/Did you mean "attempt"/);
});

test('a change and a context have the fields that a handler is given', async () => {
  const feed = memoryFeed();
  const model = blockingModel(feed);
  onTestFinished(() => model.close());
  const calls = [];
  const handler = (...args) => void calls.push(args.map(Object.keys));
  const subscription = await model.subscribe({ id: 'job', collection: 'orders', durable: false, handler });
  feed.insert('orders', {});
  await subscription.caughtUp();
  expect(calls[0][0]).toEqual(Object.keys(testChange()));
  expect(new Set(calls[0][1])).toEqual(new Set(Object.keys(testContext())));
});
