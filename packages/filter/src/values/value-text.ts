import type { Document } from '@tailrace/core';
import { bytesOf } from './compare.js';
import { bsonClassOf, kindOf } from './kind.js';

/** Text that differs for any two values that differ, even if only in type or in the order of their fields. */
export function valueText(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);

  const instance = value as Document;
  switch (kindOf(value)) {
    case 'array':
      return `[${(value as unknown[]).map(valueText).join()}]`;
    case 'object':
      return fieldsText(instance);
    case 'date':
      return `Date(${instance.getTime()})`;
    case 'objectId':
      return `ObjectId(${instance.toHexString()})`;
    case 'binData':
      return `Binary(${binaryText(instance)})`;
    default:
      // Both parts are needed: two `RegExp`s differ only in their text, and two `DBRef`s only in their properties.
      return `${bsonClassOf(value) ?? ''}(${JSON.stringify(String(instance as unknown))}${fieldsText(instance)})`;
  }
}

export function binaryText(binary: Document): string {
  const [bytes, subtype] = bytesOf(binary);
  return `${subtype} ${Buffer.from(bytes).toString('base64')}`;
}

function fieldsText(fields: Document): string {
  const pairs = Object.entries(fields).map(([name, value]) => `${JSON.stringify(name)}:${valueText(value)}`);
  return `{${pairs.join()}}`;
}
