import type { Document } from '@tailrace/core';
import { optionError } from '../check/option-error.js';
import { copyInstance } from '../driver-internals/copy-instance.js';
import { bsonClassOf, isDocument, kindOf, mapValues } from './kind.js';

/**
 * The driver's classes that hold a buffer or a document of the caller's. The caller cannot change the other classes.
 */
const WRAPPER_CLASSES = new Set<string | undefined>(['Binary', 'DBRef', 'Code']);
// This limit is needed because `checkValue` does not look at every property of those classes.
const DEEPEST = 100;

/** A deep copy of a checked value, which keeps its BSON types. */
export function copyValue(name: string, value: unknown, depth = 0): unknown {
  if (depth > DEEPEST) throw optionError(name, 'contains itself, or is nested too deeply. Flatten it.');
  const copy = (item: unknown) => copyValue(name, item, depth + 1);
  if (Array.isArray(value)) return value.map(copy);
  if (isDocument(value)) return mapValues(value, copy);

  const bsonClass = bsonClassOf(value);
  if (WRAPPER_CLASSES.has(bsonClass)) return copyInstance(value as Document, mapValues(value as Document, copy));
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
