// A driver refuses to serialise a value from another major version of BSON, and a program often has two: Mongoose brings
// its own. These functions make such a value again with the classes of the library that has to take it.

import { isMap } from 'node:util/types';
import type { Definition, Document } from '@tailrace/core';
import { bsonTypeOf, isPlainObject, quote } from '@tailrace/core/internal';
import type { Bson, BsonClasses } from './library.js';

const UUID_BYTES = 16;

/** The types that hold no other values. */
const MAKERS = new Map<unknown, (value: Document, bson: BsonClasses) => unknown>([
  ['ObjectId', (value, { ObjectId }) => new ObjectId(value.toHexString() as string)],
  ['Long', ({ low, high, unsigned }, { Long }) => new Long(low as number, high as number, unsigned as boolean)],
  ['Int32', ({ value }, { Int32 }) => new Int32(value)],
  ['Double', ({ value }, { Double }) => new Double(value)],
  ['Decimal128', ({ bytes }, { Decimal128 }) => new Decimal128(bytes as Uint8Array)],
  ['Timestamp', ({ high, low }, { Timestamp }) => new Timestamp({ t: high >>> 0, i: low >>> 0 })],
  ['Binary', binaryOf],
  ['BSONRegExp', ({ pattern, options }, { BSONRegExp }) => new BSONRegExp(pattern, options)],
  ['BSONSymbol', ({ value }, { BSONSymbol }) => new BSONSymbol(value)],
  ['MinKey', (_, { MinKey }) => new MinKey()],
  ['MaxKey', (_, { MaxKey }) => new MaxKey()],
]);

/** The driver decodes every `Binary` that can be a `UUID` as one, so this does too. */
function binaryOf({ buffer, position, sub_type: subtype }: Document, { Binary, UUID }: BsonClasses): unknown {
  const bytes = (buffer as Uint8Array).subarray(0, position);
  return subtype === Binary.SUBTYPE_UUID && bytes.length === UUID_BYTES ? new UUID(bytes) : new Binary(bytes, subtype);
}

/** Makes one value, such as an `ObjectId`, again with these classes. It takes neither a `DBRef` nor a `Code`. */
export function toOwnValue(value: Document, bson: BsonClasses): unknown {
  const make = MAKERS.get(value._bsontype);
  if (!make) throw new TypeError(`it has the unknown BSON type ${quote(value._bsontype)}`);
  return make(value, bson);
}

/**
 * Gives the value with the classes of `bson` in place of those of any other BSON library, at any depth of plain objects,
 * arrays and maps. It alters nothing, and copies only what holds such a value. The value must have no cycle.
 */
export function convertBson<T>(value: T, bson: BsonClasses): T {
  return typeof value === 'object' && value !== null ? (convertObject(value, bson) as T) : value;
}

function convertObject(object: Document, bson: BsonClasses): unknown {
  if (Array.isArray(object)) return convertItems(object, bson);
  if (isPlainObject(object as unknown)) return convertFields(object, bson);
  const type = bsonTypeOf(object);
  if (MAKERS.has(type)) return object instanceof bson[type as keyof BsonClasses] ? object : toOwnValue(object, bson);
  if (type === 'DBRef') return convertReference(object, bson);
  if (type === 'Code') return convertCode(object, bson);
  if (!isMap(object)) return object;
  const entries = [...object];
  const converted = convertItems(entries, bson);
  return converted === entries ? object : new Map(converted);
}

function convertItems<T>(items: T[], bson: BsonClasses): T[] {
  let copy: T[] | undefined;
  for (let index = 0; index < items.length; index++) {
    const item = convertBson(items[index]!, bson);
    if (!Object.is(item, items[index])) (copy ??= [...items])[index] = item;
  }
  return copy ?? items;
}

function convertFields(fields: Document, bson: BsonClasses): Document {
  let copy: Document | undefined;
  for (const name of Object.keys(fields)) {
    const field: unknown = convertBson(fields[name], bson);
    // The copy has each name as its own already, so even `__proto__` is set as a field.
    if (!Object.is(field, fields[name])) (copy ??= { ...fields })[name] = field;
  }
  return copy ?? fields;
}

function convertReference(reference: Document, bson: BsonClasses): unknown {
  const [oid, fields] = [convertBson(reference.oid, bson), convertBson(reference.fields, bson)];
  const isOwn = reference instanceof bson.DBRef && oid === reference.oid && fields === reference.fields;
  return isOwn ? reference : new bson.DBRef(reference.collection, oid, reference.db, fields);
}

function convertCode(code: Document, bson: BsonClasses): unknown {
  const scope = convertBson(code.scope, bson);
  return code instanceof bson.Code && scope === code.scope ? code : new bson.Code(code.code, scope);
}

/** The definition or request with a filter that the driver of `bson` can send. */
export function withOwnFilter<T extends Pick<Definition, 'filter'>>(definition: T, bson: Bson): T {
  const filter = convertBson(definition.filter, bson);
  return filter === definition.filter ? definition : { ...definition, filter };
}
