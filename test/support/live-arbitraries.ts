// Random writes and live queries, over a few fields and values so that they often meet.
import fc from 'fast-check';
import { Decimal128, Long } from 'mongodb';

const small = fc.nat(3);
const word = fc.constantFrom('a', 'A', 'b', 'B', 'é');
const scalar = fc.oneof(
  small,
  word,
  fc.constantFrom(null, 1.5, true, new Date(0), Long.MAX_VALUE, new Decimal128('2.0')),
);
const value = fc.oneof({ arbitrary: scalar, weight: 5 }, fc.array(scalar, { maxLength: 2 }), fc.record({ x: small }));
const FIELDS = { group: small, rank: fc.nat(30), name: word, mixed: value, sub: fc.record({ x: small, y: small }) };
const fields = fc.record(FIELDS, { requiredKeys: [], noNullPrototype: true });
const id = fc.oneof({ arbitrary: fc.nat(39), weight: 6 }, fc.constantFrom('p', 'q', 'r'));

export const write = fc.oneof(
  {
    arbitrary: fc
      .tuple(id, fields)
      .map(([_id, replacement]) => ({ replaceOne: { filter: { _id }, replacement, upsert: true } })),
    weight: 3,
  },
  {
    arbitrary: fc.tuple(id, fields).map(([_id, $set]) => ({ updateOne: { filter: { _id }, update: { $set } } })),
    weight: 3,
  },
  fc
    .tuple(id, fc.constantFrom(...Object.keys(FIELDS)))
    .map(([_id, name]) => ({ updateOne: { filter: { _id }, update: { $unset: { [name]: 1 } } } })),
  id.map((_id) => ({ deleteOne: { filter: { _id } } })),
  small.map((group) => ({
    updateMany: { filter: { group, rank: { $exists: true } }, update: { $inc: { rank: 17 } } },
  })),
);

const direction = fc.constantFrom(1, -1);
export const query = fc.record(
  {
    where: fc.oneof(
      small.map((group) => ({ group })),
      fc.tuple(small, small).map(([group, x]) => ({ group: { $in: [group, 3] }, 'sub.x': { $lte: x } })),
      scalar.map((mixed) => ({ mixed })),
      word.map((name) => ({ $or: [{ name }, { rank: { $gt: 20 } }] })),
      word.map((name) => ({ name })),
      fc.constant({ $expr: { $gt: ['$group', '$sub.x'] } }),
    ),
    project: fc.constantFrom({ name: 1 }, { 'sub.x': 1, _id: 0 }, { rank: 0, 'sub.y': 0 }, { 'mixed.x': 1 }),
    sort: fc.oneof(
      fc.constantFrom('rank', 'name', 'mixed', 'sub.x').chain((name) => direction.map((way) => ({ [name]: way }))),
      fc.tuple(direction, direction).map(([group, mixed]) => ({ group, mixed })),
    ),
    limit: fc.integer({ min: 1, max: 5 }),
  },
  { requiredKeys: [], noNullPrototype: true },
);
