import type { Document } from '@tailrace/core';
import { refusal } from '../check/refusal.js';
import { bsonClassOf, isDocument, kindOf, mapValues } from './kind.js';

/** The driver's classes that wrap something of the caller's. The rest have no way to change. */
const HOLDERS = new Set<string | undefined>(['Binary', 'DBRef', 'Code']);
// `checkValue` does not look at every property of those classes.
const DEEPEST = 100;

/** A deep copy of a checked value, which keeps its BSON types. */
export function copyValue(name: string, value: unknown, depth = 0): unknown {
  if (depth > DEEPEST) throw refusal(name, 'contains itself, or is nested too deeply. Flatten it.');
  const copy = (item: unknown) => copyValue(name, item, depth + 1);
  if (Array.isArray(value)) return value.map(copy);
  if (isDocument(value)) return mapValues(value, copy);

  const bsonClass = bsonClassOf(value);
  if (HOLDERS.has(bsonClass)) return withProperties(value as Document, mapValues(value as Document, copy));
  if (bsonClass !== undefined) return value;
  switch (kindOf(value)) {
    case 'date':
      return new Date((value as Date).getTime());
    case 'regex':
      return new RegExp(value as RegExp);
    case 'binData':
      return Buffer.from(value as Uint8Array);
    default:
      return value;
  }
}

/** Another instance of the same class, from whichever copy of the driver it came. */
export function withProperties(instance: Document, properties: Document): Document {
  return Object.assign(Object.create(Object.getPrototypeOf(instance)), instance, properties);
}
