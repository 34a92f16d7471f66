import { isDeepStrictEqual } from 'node:util';
import { isDate } from 'node:util/types';
import type { Document } from '@tailrace/core';
import { elementsOf, FAR_DATE_KEY, isPlainObject, valueKey } from '@tailrace/core/internal';
import { lostInDecoding } from '../driver-internals/lost-in-decoding.js';

export interface Namespace {
  /** Absent for the feed's own. */
  readonly database?: string;
  readonly collection: string;
}

/** Tells the collection from those of other databases. Neither name can hold a "$". */
export function nameOf({ database, collection }: Namespace): string {
  return database === undefined ? collection : `$${database}$${collection}`;
}

/** One document of a result. A row is immutable, so two rows can be compared by identity. */
export interface Row {
  readonly key: string;
  readonly namespace: Namespace;
  readonly id: unknown;
  readonly document: Document;
  /** The values that decide the row's place in the sort order. */
  readonly sortValue: unknown;
}

/** `name` comes from `nameOf`. `readBson` returns a BSON document with that `_id`. It is called only for an id that decoding may have changed. */
export function rowKey(name: string, id: unknown, readBson?: () => Uint8Array | undefined): string {
  const key = `${name}$${valueKey(id)}`;
  const bson = decodesWithoutLoss(id) ? undefined : readBson?.();
  const element = bson && elementsOf(bson).find((each) => each.name === '_id');
  const lost = element ? lostInDecoding(element) : '';
  return lost === '' ? key : `${key}~${lost}`;
}

/** Whether the id is of a common type that decodes without loss, so that its bytes need not be read. */
function decodesWithoutLoss(id: unknown): boolean {
  return (
    typeof id === 'string' || Number.isInteger(id) || (!isPlainObject(id) && (id as Document)?._bsontype === 'ObjectId')
  );
}

/**
 * Whether other documents may have the same key. That happens to rows of a MongoDB view that have no `_id`, and to
 * dates outside JavaScript's range if the source gives no BSON.
 */
export function isAmbiguousKey(key: string, id: unknown): boolean {
  return id === undefined || key.includes(FAR_DATE_KEY);
}

/** Whether two decoded values are equal. The order of fields is ignored, since no event could report a change in it. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return false;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (isDate(a) && isDate(b)) return Object.is(a.getTime(), b.getTime());
  if (!isPlainObject(a) || !isPlainObject(b)) return isDeepStrictEqual(a, b);
  const names = Object.keys(a);
  return (
    names.length === Object.keys(b).length && names.every((name) => Object.hasOwn(b, name) && isSame(a[name], b[name]))
  );
}
