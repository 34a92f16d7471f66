// Dead letters are stored under these keys, so their text must never change.

import { createHash } from 'node:crypto';
import { isDate, isRegExp, isUint8Array } from 'node:util/types';
import type { Change, Codec, Document } from '@tailrace/core';

const LONGEST = 120;
const FAR_DATE = 'date:far';

/** Short text that is equal for the changes of one key. Numbers of different types are equal, as they are to MongoDB. */
export function keyOf(change: Change, keyBy: string | undefined, codec: Codec | undefined): string {
  let text = keyBy === undefined ? ofDocumentKey(change) : textOf(valueOf(change, keyBy));
  // Dates outside JavaScript's range all decode alike.
  if (keyBy === undefined && codec && text.includes(FAR_DATE)) text += hex(codec.bson(change).documentKey);
  return text.length <= LONGEST ? text : `#${createHash('sha256').update(text).digest('base64url')}`;
}

function ofDocumentKey({ collection, documentKey }: Change): string {
  let text = collection;
  for (const name of Object.keys(documentKey).sort()) {
    text += name === '_id' ? `$${textOf(documentKey._id)}` : `$${textOf(name)}:${textOf(documentKey[name])}`;
  }
  return text;
}

/** Where the server looks too. A shard key is in the document key under its whole path. */
function valueOf({ documentKey, document, before }: Change, path: string): unknown {
  const names = path.split('.');
  if (names[0] === '_id') return at(documentKey, names);
  return at(documentKey, [path]) ?? at(document, names) ?? at(before, names);
}

function at(value: unknown, names: readonly string[]): unknown {
  const [name] = names;
  if (name === undefined) return value;
  if (Array.isArray(value)) return value.map((item) => at(item, names)).filter((item) => item !== undefined);
  const has = typeof value === 'object' && value !== null && Object.hasOwn(value, name);
  return has ? at((value as Document)[name], names.slice(1)) : undefined;
}

function textOf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'number' || typeof value === 'bigint') return numberText(value);
  if (typeof value === 'boolean') return String(value);
  if (typeof value !== 'object' || value === null) return 'null';
  if ('_bsontype' in value && !Object.hasOwn(value, '_bsontype')) return bsonText(value);
  if (Array.isArray(value)) return `[${value.map(textOf).join()}]`;
  if (isDate(value)) return Number.isNaN(value.getTime()) ? FAR_DATE : `date:${value.getTime()}`;
  if (isUint8Array(value)) return `binary:0:${hex(value)}`;
  if (isRegExp(value)) return `pattern:${textOf(String(value))}`;
  return `{${Object.entries(value)
    .map(([name, field]) => `${textOf(name)}:${textOf(field)}`)
    .join()}}`;
}

function bsonText(value: Document): string {
  const text = () => (value as { toString(): string }).toString();
  switch (value._bsontype) {
    case 'ObjectId':
      return `id:${value.toHexString()}`;
    case 'Int32':
    case 'Double':
    case 'Long':
    case 'Decimal128':
      return decimalText(text());
    case 'Binary':
      return `binary:${value.sub_type}:${hex(value.buffer.subarray(0, value.position))}`;
    default:
      return `${value._bsontype}:${JSON.stringify(value)}`;
  }
}

function numberText(value: number | bigint): string {
  if (Number.isSafeInteger(value)) return String(value);
  return decimalText(String(Number.isInteger(value) ? BigInt(value) : value));
}

/** One spelling for each value: `1.50`, `15E-1` and `1.5` are equal. */
function decimalText(text: string): string {
  const [, sign, whole, fraction = '', power = '0'] = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  if (whole === undefined) return text;
  const all = (whole + fraction).replace(/^0+/, '');
  const digits = all.replace(/0+$/, '');
  if (digits === '') return '0';
  const exponent = Number(power) - fraction.length + all.length - digits.length;
  return exponent >= 0 && exponent <= 20 ? sign + digits + '0'.repeat(exponent) : `${sign}${digits}e${exponent}`;
}

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');
