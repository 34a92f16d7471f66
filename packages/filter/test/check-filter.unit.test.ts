import { ObjectId } from 'mongodb';
import { expect, test } from 'vitest';
import { checkFilter, compileFilter } from '../src/index.js';

const cycle = { a: {} };
cycle.a.b = cycle;
const nest = (levels, wrap) => Array.from({ length: levels }).reduce(wrap, { a: 1 });
const stage = (each) => ({ pipeline: [each] });

test.each([
  ['filter must be', null],
  ['no option "were". Did you mean "where"?', { were: {} }],
  ['filter.operations must be an array', { operations: 'insert' }],
  ['filter.operations is empty', { operations: [] }],
  [
    'filter.operations[1] is "updat", which is not a type of change. Did you mean "update"?',
    { operations: ['insert', 'updat'] },
  ],
  ['filter.changed is empty', { changed: [] }],
  ['filter.changed[0] must be a field path', { changed: ['a..b'] }],
  ['filter.changed[0] must be a field path', { changed: [/a/] }],
  ['at most 1000 characters', { changed: ['a'.repeat(1001)] }],
  ['filter.where must be a query', { where: [] }],
  ['filter.where must be a query', { where: null }],
  ['filter.where.$or[0]["a.b"].$in[1] is undefined', { where: { $or: [{ 'a.b': { $in: [1, undefined] } }] } }],
  ['filter.where.a is a function', { where: { a: () => 1 } }],
  ['filter.where.a is a symbol', { where: { a: Symbol('a') } }],
  ['filter.where.a has a symbol as a key', { where: { a: { [Symbol('gt')]: 1 } } }],
  ['filter.where.a.b contains itself', { where: cycle }],
  ['filter.where.a.$gt is an Invalid Date', { where: { a: { $gt: new Date('soon') } } }],
  ['filter.where.a does not fit in 64 bits', { where: { a: 2n ** 63n } }],
  ['filter.where.a.$in must be a plain object, an array or a BSON value', { where: { a: { $in: new Set([1]) } } }],
  ['filter.where.a is a plain copy of a BSON value', { where: { a: { _bsontype: 'ObjectId' } } }],
  ['has a zero byte', { where: { a: { 'b\0': 1 } } }],
  ['more than 50 levels deep', { where: nest(100_000, (inner) => ({ a: inner })) }],
  ['larger than 1 MiB', { where: { a: 'x'.repeat(2 ** 20) } }],
  ['larger than 1 MiB', { where: nest(45, (inner) => ({ a: inner, b: inner })) }],
  ['filter.where.$text cannot run in a change stream', { where: { $text: { $search: 'a' } } }],
  ['filter.where.$and[0].$where cannot run', { where: { $and: [{ $where: 'true' }] } }],
  ['filter.where.at.$near cannot run in a change stream. Use $geoWithin', { where: { at: { $near: [0, 0] } } }],
  ['uses $$NOW', { where: { $expr: { $lt: ['$due', '$$NOW'] } } }],
  ['uses $rand', { where: { $nor: [{ $expr: { $lt: [{ $rand: {} }, 0.5] } }] } }],
  ['uses $sampleRate', { where: { $sampleRate: 0.5 } }],
  ['filter.where.$orr is not a query operator. Did you mean "$or"?', { where: { $orr: [] } }],
  ['Did you mean "$exists"?', { where: { a: { $exist: true } } }],
  ['filter.where.$not needs a field', { where: { $not: { a: 1 } } }],
  ['filter.where.$or must be one query or more', { where: { $or: [] } }],
  ['Each field in filter.where must be a field path', { where: { 'a.': 1 } }],
  ['filter.where.a.$in must be an array', { where: { a: { $in: 'x' } } }],
  ['filter.where.a.$in[0] holds an operator', { where: { a: { $in: [{ $gt: 1 }] } } }],
  ['filter.where.a.$not must be operators', { where: { a: { $not: 1 } } }],
  ['filter.where.a.$ne must be a value other than', { where: { a: { $ne: /x/ } } }],
  ['filter.where.a.$size must be', { where: { a: { $size: -1 } } }],
  ['filter.where.a.$mod must be', { where: { a: { $mod: [0, 1] } } }],
  ['needs a $regex', { where: { a: { $options: 'i' } } }],
  ['cannot be inside $elemMatch', { where: { a: { $elemMatch: { $expr: true } } } }],
  ['$elemMatch.$all cannot test one element', { where: { a: { $elemMatch: { $all: [1, 2] } } } }],
  ['filter.where.$jsonSchema must be an object', { where: { $jsonSchema: 1 } }],
  ['filter.project must be an object', { project: ['a'] }],
  ['keeps "a" and leaves out "b"', { project: { a: 1, b: 0 } }],
  ['filter.project.a must be 1, 0, true or false', { project: { a: '$b' } }],
  ['filter.project.a.$slice is an operator', { project: { a: { $slice: 1 } } }],
  ['filter.project["a.$"] is an operator', { project: { 'a.$': 1 } }],
  ['names both "a" and "a.b"', { project: { a: 1, 'a.b': 1 } }],
  ['names both "a.b" and "a"', { project: { 'a.b': 0, a: 0 } }],
  ['filter.collation.locale must be', { collation: { strength: 1 } }],
  ['filter.collation.strength must be one of', { collation: { locale: 'en', strength: 6 } }],
  ['Did you mean "strength"?', { collation: { locale: 'en', strenght: 1 } }],
  ['filter.pipeline must be an array', { pipeline: { $match: {} } }],
  ['filter.pipeline[0] must be one stage', stage({ $match: {}, $unset: 'a' })],
  ['filter.pipeline[0] is "$group"', stage({ $group: { _id: null } })],
  ['is "$changeStreamSplitLargeEvent"', stage({ $changeStreamSplitLargeEvent: {} })],
  ['filter.pipeline[0].$match.a is undefined', stage({ $match: { a: undefined } })],
  ['$match.$text cannot run', stage({ $match: { $text: {} } })],
  ['$project would remove or alter "_id"', stage({ $project: { _id: 0, fullDocument: 1 } })],
  ['$project would remove or alter "ns"', stage({ $project: { ns: '$ns.coll' } })],
  ['both keeps and leaves out', stage({ $project: { a: 1, b: 0 } })],
  ['$set would remove or alter "documentKey._id"', stage({ $set: { documentKey: { _id: 1 } } })],
  ['$addFields would remove or alter "operationType"', stage({ $addFields: { operationType: 'x' } })],
  ['names one field twice', stage({ $set: { 'a.b': 1, a: { b: 2 } } })],
  ['$unset would remove or alter "wallTime"', stage({ $unset: ['a', 'wallTime'] })],
  ['$replaceRoot must be { newRoot', stage({ $replaceRoot: '$fullDocument' })],
])('a wrong filter is refused with: %s', (message, filter) => {
  const refusal = expect.objectContaining({ code: 'INVALID_OPTIONS', message: expect.stringContaining(message) });
  expect(() => checkFilter(filter, 'auto')).toThrow(refusal);
  expect(() => compileFilter(filter, { images: 'exact' })).toThrow(refusal);
});

test('where without images is refused unless only inserts are wanted', () => {
  const where = { status: 'open' };
  expect(() => checkFilter({ where }, 'none')).toThrow("operations: ['insert']");
  expect(() => checkFilter({ where, operations: ['insert', 'delete'] }, 'none')).toThrow("images: 'none'");
  expect(() => checkFilter({ where, operations: ['insert', 'snapshot'] }, 'none')).not.toThrow();
});

const shared = { $gt: 1 };

test.each([
  ['one object used twice', { where: { a: shared, b: shared } }],
  ['a list of 60,000 ids', { where: { _id: { $in: Array.from({ length: 60_000 }, () => new ObjectId()) } } }],
  ['an operator that is only data', { where: { a: { $eq: { $where: 1 } }, $expr: { $literal: '$$NOW' } } }],
  ['a collation as the server reports it', { collation: { locale: 'en', strength: 2, version: '57.1' } }],
])('%s is accepted', (_, filter) => {
  expect(() => checkFilter(filter, 'auto')).not.toThrow();
});
