import type { Document } from '@tailrace/core';
import { bytesOf } from './compare.js';
import { bsonClassOf, kindOf } from './kind.js';

/** Text that differs for values that differ, in type and in the order of their fields too. */
export function spellValue(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);

  const instance = value as Document;
  switch (kindOf(value)) {
    case 'array':
      return `[${(value as unknown[]).map(spellValue).join()}]`;
    case 'object':
      return spellFields(instance);
    case 'date':
      return `Date(${instance.getTime()})`;
    case 'objectId':
      return `ObjectId(${instance.toHexString()})`;
    case 'binData':
      return `Binary(${spellBinary(instance)})`;
    default:
      // A `RegExp` shows only in its text, and a `DBRef` only in its properties.
      return `${bsonClassOf(value) ?? ''}(${JSON.stringify(String(instance as unknown))}${spellFields(instance)})`;
  }
}

export function spellBinary(binary: Document): string {
  const [bytes, subtype] = bytesOf(binary);
  return `${subtype} ${Buffer.from(bytes).toString('base64')}`;
}

function spellFields(fields: Document): string {
  const pairs = Object.entries(fields).map(([name, value]) => `${JSON.stringify(name)}:${spellValue(value)}`);
  return `{${pairs.join()}}`;
}
