import { isRegExp, isUint8Array } from 'node:util/types';

/**
 * A BSON value is recognised by `_bsontype` and not by its class, since it may come from another copy of the driver.
 */
interface BsonValue {
  readonly _bsontype?: string;
  readonly [field: string]: unknown;
  toString(): string;
}

/** JSON that a web page can use as it is. A value that a JSON number would round or lose is written as text. */
export function plainJson(value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, name, afterToJson: unknown) {
    const plain = plainOf(this[name]) ?? afterToJson;
    return typeof plain === 'number' && !Number.isFinite(plain) ? String(plain) : plain;
  });
}

/** Returns `undefined` if the value's own `toJSON` is good enough, as for a Date, an ObjectId, a UUID and a Binary. */
function plainOf(value: unknown): unknown {
  if (typeof value === 'bigint' || isRegExp(value)) return String(value);
  if (isUint8Array(value)) return Buffer.from(value).toString('base64');
  // A document may have its own field named `_bsontype`, whereas a BSON value inherits it from its class.
  if (typeof value !== 'object' || value === null || Object.hasOwn(value, '_bsontype')) return undefined;
  const bson = value as BsonValue;
  switch (bson._bsontype) {
    case 'Long':
    case 'Decimal128':
      return bson.toString();
    case 'Timestamp':
      return { t: bson.t, i: bson.i };
    case 'BSONRegExp':
      return `/${String(bson.pattern)}/${String(bson.options)}`;
    case 'MinKey':
      return { $minKey: 1 };
    case 'MaxKey':
      return { $maxKey: 1 };
    default:
      return undefined;
  }
}
