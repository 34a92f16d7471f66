import { isDate, isUint8Array } from 'node:util/types';
import { hasFields, isBson } from './copy.js';

const NUMBER_CLASSES = ['Int32', 'Double', 'Long', 'Decimal128'];
/** Sorts below every digit and letter, so that a value comes before a longer one that starts with it. */
const END = '!';

/**
 * ASCII text that is equal for values which MongoDB treats as equal. For the usual types of `_id`, it also sorts in
 * MongoDB's order. The first letter is the rank of the type.
 */
export function sortKey(value: unknown): string {
  if (value === null || value === undefined) return 'b';
  if (typeof value === 'number' || typeof value === 'bigint') return `c${numberKey(String(value))}`;
  if (typeof value === 'string') return `d${hex(value)}`;
  if (typeof value === 'boolean') return `i${Number(value)}`;
  if (isDate(value)) return `j${numberKey(String(value.getTime()))}`;
  if (isUint8Array(value)) return binaryKey(value, 0);
  if (Array.isArray(value)) return `f${value.map((item) => sortKey(item) + END).join('')}`;
  if (isBson(value)) {
    if (NUMBER_CLASSES.includes(value._bsontype)) return `c${numberKey((value as { toString(): string }).toString())}`;
    if (value._bsontype === 'Binary') return binaryKey(value.buffer.subarray(0, value.position), value.sub_type);
    if (typeof value.toHexString === 'function') return `h${value.toHexString()}`;
    return `k${hex(value._bsontype + JSON.stringify(value))}`;
  }
  if (!hasFields(value)) return `l${hex((value as RegExp).toString())}`;
  const fields = Object.entries(value).map(([name, field]) => {
    const key = sortKey(field);
    return key[0] + hex(name) + END + key + END;
  });
  return `e${fields.join('')}`;
}

export const hex = (text: string) => Buffer.from(text).toString('hex');

function numberKey(text: string): string {
  const number = Number(text);
  if (Number.isNaN(number)) return '';
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(Math.abs(number));
  bytes[0]! |= 0x80;
  // Integers above 2^53 can round to the same double, so the rounding error is appended.
  const rest = /^-?\d+$/.test(text) && Number.isFinite(number) ? BigInt(text) - BigInt(number) : 0n;
  const magnitude = Buffer.from(number < 0 ? bytes.map((byte) => ~byte) : bytes).toString('hex');
  return magnitude + (rest + 2n ** 63n).toString(16).padStart(16, '0');
}

function binaryKey(bytes: Uint8Array, subtype: number): string {
  return `g${(bytes.length * 256 + subtype).toString(16).padStart(10, '0')}${Buffer.from(bytes).toString('hex')}`;
}
