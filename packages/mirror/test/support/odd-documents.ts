import { BSON } from 'mongodb';

const { Binary, BSONRegExp, BSONSymbol, Code, Decimal128, Double, Long, MaxKey, MinKey, ObjectId, Timestamp } = BSON;

const literal = ($literal) => ({ $literal });
const FAR = { $toDate: 2n ** 62n + 1n };

/** Expressions for documents that decoding, or a plain replace, would change or refuse. */
const ODD = [
  literal({ _id: 'numbers', int: 1, double: new Double(1), zero: -0, long: Long.fromInt(1), huge: 2n ** 63n - 1n }),
  literal({ _id: 'others', decimal: Decimal128.fromString('1.10'), nan: NaN, low: new MinKey(), high: new MaxKey() }),
  literal({ _id: 'text', pattern: new BSONRegExp('a b', 'imx'), code: new Code('x'), symbol: new BSONSymbol('s') }),
  literal({ _id: new ObjectId('65f1c0ffee0ddba11ad0beef'), bytes: new Binary(Buffer.of(1, 2), 128), nothing: null }),
  literal({
    _id: 'order',
    keys: new Map([
      ['2', 1],
      ['b', 1],
      ['1', 1],
    ]),
  }),
  literal({ _id: 'names', $top: 1, 'a.b': '$x', '': 1, in: { $ref: 'a', x: 1, $id: 1, 'c.d': [{ $e: 1 }] } }),
  literal({ _id: 'stamp', at: new Timestamp({ t: 0, i: 0 }) }),
  literal({
    _id: new Map([
      ['2', new Double(1)],
      ['1', 1],
    ]),
  }),
  literal({ _id: '$dollar' }),
  literal({ _id: new MinKey() }),
  { _id: 'far', at: FAR, list: [FAR] },
  { _id: FAR, at: literal(new Timestamp({ t: 0, i: 0 })) },
  { $setField: { field: 'a.b', value: 1, input: { _id: { at: FAR } } } },
];

export const ODD_COUNT = ODD.length + 1;

/** Only a pipeline stores them as they are, and it cannot insert every one. */
export async function insertOdd(collection) {
  await collection.updateOne({ _id: null }, { $set: { n: 1 } }, { upsert: true });
  for (const document of ODD) {
    const id = { $getField: { field: '_id', input: document } };
    await collection.db.aggregate([{ $documents: [{ _id: id }] }, { $merge: collection.collectionName }]).toArray();
    await collection.updateOne({ $expr: { $eq: ['$_id', id] } }, [{ $replaceWith: document }]);
  }
}

/** A document of exactly 16 MB. */
export function largest(_id, letter) {
  const padding = 16 * 1024 * 1024 - BSON.calculateObjectSize({ _id, text: '' });
  return { _id, text: letter.repeat(padding) };
}
