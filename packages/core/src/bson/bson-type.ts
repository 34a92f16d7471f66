import type { Document } from '../contracts/change.js';

/** A stored document may have a field named `_bsontype`, but only a class of the driver inherits one. */
export function bsonTypeOf(value: Document): unknown {
  return Object.hasOwn(value, '_bsontype') ? undefined : value._bsontype;
}

/** Whether the value is a plain object, also one from another realm such as a test runner's sandbox. */
export function isPlainObject(value: unknown): value is Document {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}
