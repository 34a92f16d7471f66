import fc from 'fast-check';
import {
  Binary,
  BSONRegExp,
  BSONSymbol,
  Decimal128,
  Double,
  Int32,
  Long,
  MaxKey,
  MinKey,
  ObjectId,
  Timestamp,
  UUID,
} from 'mongodb';

/** `FILTER_SEED` and `FILTER_RUNS` (a multiplier) widen the search. */
export const SEED = Number(process.env.FILTER_SEED ?? 1);
export const runs = (count) => count * Number(process.env.FILTER_RUNS ?? 1);

// oxfmt-ignore
const decimals = [
  '1', '1.00', '-0', '0.1', '1.5', 'NaN', 'Infinity', '1E+400', '9007199254740993', '1.0000000000000000000001',
];
const common = [0, 1, 2, 'a', 'b', null, true];
// oxfmt-ignore
const rare = [
  -1, -0, 0.1, 1.5, NaN, Infinity, -Infinity, 2 ** 53, 2 ** 63, new Int32(1), new Double(2), 1n,
  ...['1', '9007199254740992', '9007199254740993', '-9007199254740993', '9223372036854775807'].map((n) =>
    Long.fromString(n),
  ),
  ...decimals.map((text) => Decimal128.fromString(text)),
  '', 'A', 'ab', 'a b', 'a\n', 'b\na', 'á', '10', '9', '\uff21', '😀', '\u212a', '\u00a0', false,
  new Date(0), new Date(-1), new Date(1e12),
  new Timestamp({ t: 1, i: 2 }), new Timestamp({ t: 1, i: 2 ** 31 }), new Timestamp({ t: 2 ** 31, i: 1 }),
  ...['0', 'f'].map((digit) => new ObjectId(digit.repeat(24))),
  Buffer.from([2]), new Binary(Buffer.from([1, 1])), new Binary(Buffer.from([1]), 128), new UUID('0'.repeat(32)),
  new MinKey(), new MaxKey(), /a/, new BSONRegExp('a', 'x'),
];

const farDate = (time) => Object.assign(new Date(0), { getTime: () => time });
/** Values that the driver's decoding changes. */
const lossy = [
  farDate(9e15),
  farDate(-9e15),
  new BSONSymbol('a'),
  new Binary(Buffer.from([1]), 2),
  { $ref: 'c', $id: 1, a: 1 },
  new Map([
    ['a', 1],
    ['0', 1],
  ]),
];

const weighted = (...choices) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const pick = (values) => fc.constantFrom(...values);
const list = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength });
const fields = (names, value, least, most) => list(fc.tuple(names, value), least, most).map(Object.fromEntries);

export const scalar = weighted([1, pick(common)], [1, pick(rare)]);
const name = weighted([8, pick(['a', 'b'])], [1, pick(['0', 'A'])]);
const letter = pick(['a', 'b', 'A']);

function nested(leaf, names, depth) {
  if (depth === 0) return leaf;
  const inner = nested(leaf, names, depth - 1);
  return weighted([3, leaf], [2, list(inner, 0, 3)], [2, fields(names, inner, 0, 2)]);
}

export const value = nested(scalar, letter, 2);
/** Survives being decoded without promotion and sent again. */
export const document = fields(letter, nested(scalar, letter, 3), 0, 4);
export const anyDocument = fields(name, nested(weighted([20, scalar], [1, pick(lossy)]), name, 3), 0, 4);

const cell = weighted(
  [6, pick(common)],
  [1, list(pick(common), 0, 2)],
  [1, list(fields(letter, pick(common), 1, 3), 0, 2)],
);
/** An array of subdocuments with few different values, so that the later fields of a sort have ties to break. */
export const rows = fc.record({
  a: list(weighted([8, fields(pick(['a', 'b']), cell, 0, 4)], [1, cell]), 0, 3),
  b: pick(common),
});

export const path = weighted(
  [6, pick(['a', 'b'])],
  [4, pick(['a.a', 'a.b', 'b.a', 'a.a.b', 'a.b.a'])],
  [2, pick(['a.0', 'a.1', 'a.0.a', 'a.1.b', 'a.0.0', 'a.a.0', 'a.00', 'A', '0'])],
);

// oxfmt-ignore
const pattern = pick([
  /a/, /^a/, /a$/, /^A/i, /^.$/, /^a$/m, /a./g, /^$/, /k/i, /\s/, /^\w+$/, /\d{2}/, /[^a]/, /^(a|b)$/, /\bb/, /\B/,
  /^\W$/,
  new BSONRegExp('a b', 'x'), new BSONRegExp('\\Aa', ''), new BSONRegExp('[[:upper:]]', ''), /^[a-z]*b?$/i, /😀/,
]);
const operand = weighted([4, scalar], [1, nested(scalar, name, 2)]);
const ordered = operand.filter((each) => !(each instanceof RegExp || each instanceof BSONRegExp));
const types = [
  'string',
  'number',
  'int',
  'long',
  'double',
  'decimal',
  'array',
  'object',
  'null',
  'date',
  'bool',
  7,
  11,
  -1,
];
const operator = (names, argument) => fc.tuple(pick(names), argument).map(([key, each]) => ({ [key]: each }));
const merged = (part) => weighted([3, part], [1, fc.tuple(part, part).map(([a, b]) => ({ ...a, ...b }))]);

const expression = fc
  .tuple(pick(['$eq', '$gt', '$lte']), scalar)
  .chain(([comparison, literal]) =>
    pick(['$a', '$a.b', '$$ROOT.b', '$$CURRENT.a', { $getField: 'b' }, { $size: { $objectToArray: '$$ROOT' } }]).map(
      (side) => ({ [comparison]: [side, { $literal: literal }] }),
    ),
  );
const schema = pick([{ required: ['a'] }, { properties: { b: { bsonType: 'array' } } }, { maxProperties: 2 }]);

function operators(depth, onElement = false) {
  const simple = weighted(
    [2, operator(['$eq'], operand)],
    [8, operator(['$ne', '$gt', '$gte', '$lt', '$lte'], ordered)],
    [
      4,
      operator(onElement ? ['$in', '$nin'] : ['$in', '$nin', '$all'], list(weighted([9, operand], [1, pattern]), 0, 3)),
    ],
    [2, operator(['$exists'], fc.boolean())],
    [1, operator(['$size'], fc.nat(2))],
    [1, operator(['$type'], fc.oneof(pick(types), list(pick(types), 1, 2)))],
    [1, operator(['$regex', '$not'], pattern)],
  );
  if (depth === 0) return merged(simple);
  const inner = operators(depth - 1, onElement);
  const elemMatch = operator(['$elemMatch'], fc.oneof(operators(depth - 1, true), query(depth - 1, false)));
  return merged(
    weighted(
      [10, simple],
      [2, operator(['$not'], inner)],
      [3, elemMatch],
      [onElement ? 0 : 1, operator(['$all'], list(elemMatch, 1, 2))],
    ),
  );
}

function query(depth, isTop) {
  const field = fields(path, weighted([3, operand], [1, pattern], [8, operators(depth)]), 1, 1);
  if (depth === 0) return merged(field);
  const logical = operator(['$and', '$or', '$nor'], list(query(depth - 1, isTop), 1, 3));
  const whole = fc.oneof(operator(['$expr'], expression), operator(['$jsonSchema'], schema));
  return merged(weighted([12, field], [4, logical], [isTop ? 2 : 0, whole]));
}

export const where = query(2, true);

export const collation = weighted(
  [6, pick([undefined, { locale: 'simple' }])],
  [
    1,
    pick([
      { locale: 'en', strength: 1 },
      { locale: 'en', numericOrdering: true },
    ]),
  ],
);
