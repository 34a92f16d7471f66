// Stored dead letters have keys that are made of this text, so it must never change.

import { isDate, isRegExp, isUint8Array } from 'node:util/types';
import type { Document } from '../contracts/change.js';

/** Every date outside JavaScript's range decodes to an invalid Date, so they all share this key. */
export const FAR_DATE_KEY = 'date:far';

/**
 * Returns text that is equal for equal decoded values. Numbers of different BSON types are equal, as they are to
 * MongoDB.
 */
export function valueKey(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'number' || typeof value === 'bigint') return numberText(value);
  if (typeof value === 'boolean') return String(value);
  if (typeof value !== 'object' || value === null) return 'null';
  if ('_bsontype' in value && !Object.hasOwn(value, '_bsontype')) return bsonText(value);
  if (Array.isArray(value)) return `[${value.map(valueKey).join()}]`;
  if (isDate(value)) return Number.isNaN(value.getTime()) ? FAR_DATE_KEY : `date:${value.getTime()}`;
  if (isUint8Array(value)) return `binary:0:${hex(value)}`;
  if (isRegExp(value)) return `pattern:${valueKey(String(value))}`;
  return `{${Object.entries(value)
    .map(([name, field]) => `${valueKey(name)}:${valueKey(field)}`)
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
