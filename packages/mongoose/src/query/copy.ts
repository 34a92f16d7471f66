import { isDate, isMap } from 'node:util/types';
import { TailraceError, type Document } from '@tailrace/core';
import { isPlainObject } from '@tailrace/core/internal';

/** More than the server stores, so only a value that contains itself gets this deep. */
const DEEPEST = 250;

/**
 * A deep copy for Mongoose, which alters the queries and keeps parts of the documents that it is given. The copy has
 * the symbols too, since `mongoose.trusted()` marks an object with one.
 */
export function deepCopy<T>(value: T, depth = 0): T {
  if (depth > DEEPEST) {
    throw new TailraceError('INVALID_OPTIONS', 'The query contains itself, or is nested too deeply. Flatten it.');
  }
  if (Array.isArray(value)) return Array.from(value, (item) => deepCopy(item, depth + 1)) as T;
  if (isDate(value)) return new Date(value) as T;
  if (!isPlainObject(value)) return value;
  const copy: Document = { ...value };
  for (const name of Object.keys(copy)) copy[name] = deepCopy(copy[name], depth + 1);
  return copy as T;
}

/**
 * A cast query as the driver would send it. Casting leaves Mongoose's own subdocuments, arrays, maps and buffers in a
 * query, and Tailrace takes only plain data and BSON values.
 */
export function toPlain(given: unknown): unknown {
  const convert: unknown = (given as Document | null | undefined)?.toBSON;
  const value: unknown = typeof convert === 'function' ? convert.call(given) : given;
  if (Array.isArray(value)) return Array.from(value, toPlain);
  const entries = isMap(value) ? [...value] : isPlainObject(value) ? Object.entries(value) : undefined;
  return entries ? Object.fromEntries(entries.map(([name, field]) => [name, toPlain(field)])) : value;
}
