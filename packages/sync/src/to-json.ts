import { isDate, isMap, isRegExp, isSet, isUint8Array } from 'node:util/types';
import { TailraceError, type Document } from '@tailrace/core';
import { bsonTypeOf } from '@tailrace/core/internal';
import { uuidOf } from './uuid.js';

const FINITE = /^-?\d/;

/**
 * Writes a row's document as plain JSON, for a sink. Unlike `JSON.stringify`, it writes every digit of a `Long`, a
 * `Decimal128` and a `bigint` as a number, and NaN and the infinities as text. It throws `INVALID_DOCUMENT` for a value
 * that it would lose.
 */
export function toJson(document: Document): string {
  try {
    return jsonOf(document) ?? 'null';
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    const message = `The row cannot be written as JSON, since it contains itself or is too large: ${cause.message}.`;
    throw new TailraceError('INVALID_DOCUMENT', message, { cause });
  }
}

/** Whether `JSON.stringify` writes it as `jsonOf` would. That takes half the time, and leaves far less garbage. */
function isOrdinary(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint';
  if (Array.isArray(value)) return value.every(isOrdinary);
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    return isDate(value) ? !Number.isNaN(value.getTime()) : bsonTypeOf(value) === 'ObjectId';
  }
  for (const name in value) if (!isOrdinary((value as Document)[name])) return false;
  return true;
}

/** Gives `undefined` for what JSON leaves out. */
function jsonOf(given: unknown): string | undefined {
  if (isOrdinary(given)) return JSON.stringify(given);
  if (typeof given === 'number') return `"${given}"`;
  if (typeof given === 'bigint') return String(given);
  const value = given as Document;
  if (Array.isArray(value)) return listOf(value);
  if (bsonTypeOf(value) !== undefined) return bsonOf(value);
  if (isDate(value)) {
    const message = "The row holds an invalid Date, or one outside JavaScript's range. Replace that value in map.";
    throw new TailraceError('INVALID_DOCUMENT', message);
  }
  if (isUint8Array(value)) return `"${Buffer.from(value).toString('base64')}"`;
  if (isRegExp(value)) return JSON.stringify(String(value));
  if (isMap(value)) return fieldsOf(Object.fromEntries(value) as Document);
  if (isSet(value)) return listOf([...value]);
  return typeof value.toJSON === 'function' ? jsonOf(value.toJSON()) : fieldsOf(value);
}

function listOf(items: readonly unknown[]): string {
  return `[${Array.from(items, (item) => jsonOf(item) ?? 'null').join()}]`;
}

function fieldsOf(document: Document): string {
  const fields: string[] = [];
  for (const name of Object.keys(document)) {
    const json = jsonOf(document[name]);
    if (json !== undefined) fields.push(`${JSON.stringify(name)}:${json}`);
  }
  return `{${fields.join()}}`;
}

function bsonOf(value: Document): string | undefined {
  const text = () => (value as { toString(): string }).toString();
  switch (value._bsontype) {
    case 'Long':
    case 'Decimal128':
      return FINITE.test(text()) ? text() : `"${text()}"`;
    case 'Binary':
      return jsonOf(uuidOf(value) ?? value.value());
    case 'Timestamp':
      return fieldsOf({ t: value.t, i: value.i });
    case 'BSONRegExp':
      return JSON.stringify(`/${value.pattern}/${value.options}`);
    case 'MinKey':
      return '{"$minKey":1}';
    case 'MaxKey':
      return '{"$maxKey":1}';
    default:
      return jsonOf(value.toJSON());
  }
}
