import type { Document } from '@tailrace/core';
import { isPlainObject } from '@tailrace/core/internal';

/** The families of BSON values that compare with each other, in the server's order. */
export const KINDS = [
  'minKey',
  'null',
  'number',
  'string',
  'object',
  'array',
  'binData',
  'objectId',
  'bool',
  'date',
  'timestamp',
  'regex',
  'maxKey',
] as const;
export type Kind = (typeof KINDS)[number];

const KIND_OF_CLASS = new Map<string | undefined, Kind>([
  ['ObjectId', 'objectId'],
  ['ObjectID', 'objectId'],
  ['Int32', 'number'],
  ['Double', 'number'],
  ['Long', 'number'],
  ['Decimal128', 'number'],
  ['Binary', 'binData'],
  ['Timestamp', 'timestamp'],
  ['BSONRegExp', 'regex'],
  ['MinKey', 'minKey'],
  ['MaxKey', 'maxKey'],
]);

// Unlike `instanceof`, the tag also knows values from another realm, such as a test runner's sandbox.
const KIND_OF_TAG = new Map<string, Kind>([
  ['[object Date]', 'date'],
  ['[object RegExp]', 'regex'],
  ['[object Uint8Array]', 'binData'],
]);

/**
 * Whether the value is a plain object. Stored data may have a field called `_bsontype`, so only the prototype can tell.
 */
export const isDocument = isPlainObject;

/** The name of a value's class in any copy of the driver. */
export function bsonClassOf(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || isDocument(value)) return undefined;
  return '_bsontype' in value && typeof value._bsontype === 'string' ? value._bsontype : undefined;
}

/**
 * Returns `undefined` for a value that does not show what was stored. A `DBRef` may have been a subdocument or a
 * DBPointer, and servers differ on whether BSON's undefined equals null.
 */
export function kindOf(value: unknown): Kind | undefined {
  switch (typeof value) {
    case 'string':
      return 'string';
    case 'number':
    case 'bigint':
      return 'number';
    case 'boolean':
      return 'bool';
    case 'object':
      if (value === null) return 'null';
      if (Array.isArray(value)) return 'array';
      if (isDocument(value)) return 'object';
      return KIND_OF_CLASS.get(bsonClassOf(value)) ?? KIND_OF_TAG.get(Object.prototype.toString.call(value));
    default:
      return undefined;
  }
}

/** The fields of a subdocument, which the driver decodes as a `DBRef` if it looks like one. */
export function fieldsOf(value: unknown): Document | undefined {
  if (isDocument(value)) return value;
  if (bsonClassOf(value) !== 'DBRef') return undefined;
  const { collection, oid, db, fields } = value as Document;
  return { $ref: collection, $id: oid, ...(typeof db === 'string' && { $db: db }), ...fields };
}

export function mapValues(document: Document, map: (value: unknown, key: string) => unknown): Document {
  return Object.fromEntries(Object.entries(document).map(([key, value]) => [key, map(value, key)]));
}
