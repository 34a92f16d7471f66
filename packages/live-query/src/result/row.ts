import { isDeepStrictEqual } from 'node:util';
import { isDate } from 'node:util/types';
import type { Document } from '@tailrace/core';
import { elementsOf, FAR_DATE_KEY, valueKey } from '@tailrace/core/internal';
import { lostInDecoding } from './lost-in-decoding.js';

/** One document of a result. It never changes, so a row that is the same object is the same row. */
export interface Row {
  readonly key: string;
  readonly collection: string;
  readonly id: unknown;
  readonly document: Document;
  /** What its place depends on. */
  readonly sortValue: unknown;
}

/** `readBson` gives a document with that `_id` as BSON. It is called only for an id that decoding may have changed. */
export function rowKey(collection: string, id: unknown, readBson?: () => Uint8Array | undefined): string {
  const key = `${collection}$${valueKey(id)}`;
  const bson = decodesWhole(id) ? undefined : readBson?.();
  const element = bson && elementsOf(bson).find(({ name }) => name === '_id');
  const lost = element ? lostInDecoding(element) : '';
  return lost === '' ? key : `${key}~${lost}`;
}

/** The usual ids, for which no bytes need be read. */
function decodesWhole(id: unknown): boolean {
  return typeof id === 'string' || Number.isInteger(id) || (!isPlain(id) && (id as Document)?._bsontype === 'ObjectId');
}

/** Whether other documents may have the same key. A view's rows need no `_id`, and a source need not give BSON. */
export function isVague(key: string, id: unknown): boolean {
  return id === undefined || key.includes(FAR_DATE_KEY);
}

export function isPlain(value: unknown): value is Document {
  return (
    typeof value === 'object' &&
    value !== null &&
    Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null
  );
}

/** Whether two decoded values are alike. The order of fields does not count, since no event could tell of it. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return false;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (isDate(a) && isDate(b)) return Object.is(a.getTime(), b.getTime());
  if (!isPlain(a) || !isPlain(b)) return isDeepStrictEqual(a, b);
  const names = Object.keys(a);
  return (
    names.length === Object.keys(b).length && names.every((name) => Object.hasOwn(b, name) && isSame(a[name], b[name]))
  );
}

/** Documents are shared by every reader, so one must not be able to change what the others see. */
export function frozen<T>(value: T): T {
  if ((isPlain(value) || Array.isArray(value)) && !Object.isFrozen(value)) {
    for (const each of Object.values(Object.freeze(value))) frozen(each);
  }
  return value;
}
