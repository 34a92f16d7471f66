import { isUint8Array } from 'node:util/types';
import { hasFields } from './copy.js';

const FIXED = 12;

/** The approximate size of the value as BSON, in bytes. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'string') return 5 + Buffer.byteLength(value);
  if (isUint8Array(value)) return 5 + value.length;
  if (!Array.isArray(value) && !hasFields(value)) return FIXED;
  return Object.entries(value).reduce((sum, [name, field]) => sum + 2 + name.length + sizeOf(field), 5);
}
