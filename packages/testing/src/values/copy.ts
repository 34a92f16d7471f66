import { isDate, isMap, isRegExp, isUint8Array } from 'node:util/types';
import { TailraceError, type Document } from '@tailrace/core';

/** MongoDB's own limit. */
const DEEPEST = 180;

/** Whether the value is an instance of one of the driver's BSON classes, from any copy of the driver. */
export function isBson(value: unknown): value is Document & { _bsontype: string } {
  return typeof value === 'object' && value !== null && '_bsontype' in value && !Object.hasOwn(value, '_bsontype');
}

/** Whether it is stored as a document with fields. */
export function hasFields(value: unknown): value is Document {
  if (typeof value !== 'object' || value === null) return false;
  return !(Array.isArray(value) || isBson(value) || isDate(value) || isRegExp(value) || isUint8Array(value));
}

/**
 * Copies a value as a write would store it, so that neither the writer nor a handler can change what the other holds.
 */
export function copy<T>(value: T, depth = 0): T {
  if (depth > DEEPEST) {
    throw new TailraceError('INVALID_OPTIONS', `A document must have no cycle, and at most ${DEEPEST} levels.`);
  }
  if (value === undefined) return null as T;
  if (isDate(value)) return new Date(value.getTime()) as T;
  if (isUint8Array(value)) return Buffer.from(value) as T;
  if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1)) as T;
  if (!hasFields(value)) return value;
  const fields: [string, unknown][] = isMap(value) ? [...value] : Object.entries(value);
  const stored = fields.filter(([, field]) => typeof field !== 'function' && typeof field !== 'symbol');
  return Object.fromEntries(stored.map(([name, field]) => [name, copy(field, depth + 1)])) as T;
}
