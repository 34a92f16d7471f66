import { BSON, Double, Long } from 'mongodb';
import { expect, test } from 'vitest';
import { contentHash } from '../src/bson/hash.js';
import { keyOf } from '../src/bson/key.js';
import { problemWithTarget } from '../src/pair/target-problem.js';
import { condense } from '../src/write/edits.js';

const hash = (document) => contentHash(BSON.serialize(document));

test('a hash ignores the order of keys at every depth', () => {
  expect(hash({ a: 1, b: [{ c: 1, d: { e: 1, f: 2 } }] })).toBe(hash({ b: [{ d: { f: 2, e: 1 }, c: 1 }], a: 1 }));
});

test('a hash tells types, array orders and nestings apart', () => {
  const values = [1, new Double(1), Long.fromInt(1), '1', true, 0, -0, null, [], {}, [1, 2], [2, 1], { 0: 1, 1: 2 }];
  const documents = [...values.map((a) => ({ a })), {}, { a: { b: 1 } }, { a: {}, b: 1 }, { a: [[1], 2] }];
  expect(new Set(documents.map(hash)).size).toBe(documents.length);
});

const put = (_id, n = 0) => ({ key: keyOf(BSON.serialize({ _id })), document: BSON.serialize({ _id, n }) });
const remove = (_id) => ({ ...put(_id), document: undefined });

test('a batch keeps the last edit of each key, with the deletes first', () => {
  const edits = [put(1), remove(2), put(3), put(2), remove(3), put(1, 1)];
  expect(condense(edits)).toEqual([remove(3), put(2), put(1, 1)]);
});

test.for([
  [1, new Double(1)],
  [new Double(0), -0],
  [{ a: 1 }, { a: Long.fromInt(1) }],
])('a batch in which two keys may be one _id keeps its order', ([first, second]) => {
  const edits = [put(first), remove(second)];
  expect(condense(edits)).toEqual(edits);
});

const metadata = (some) => ({ database: 'shop', name: 'orders', kind: 'collection', collation: 'simple', ...some });

test.for([
  ['a restored clone', { primaryId: 'p', uuid: 'u' }, { primaryId: 'q', uuid: 'u' }, false],
  ['another sharded cluster', { clusterId: 'c', uuid: 'u' }, { clusterId: 'd', uuid: 'u' }, false],
  ['a router that tells nothing', {}, {}, false],
  ['another router of the cluster', { clusterId: 'c' }, { clusterId: 'c' }, true],
  ['a router that hides its cluster id', { clusterId: 'c', uuid: 'u' }, { uuid: 'u' }, true],
  ["one of the source's shards", { clusterId: 'c', uuid: 'u' }, { primaryId: 'p', uuid: 'u' }, true],
])('whether the same name on %s is the source itself', ([, source, target, isItself]) => {
  expect(problemWithTarget(metadata(source), metadata(target)) !== undefined).toBe(isItself);
});
