import { isPlainObject } from './bson-type.js';

/** Freezes the plain objects and arrays of a document that several readers share. It skips what is frozen already. */
export function deepFreeze<T>(value: T): T {
  if ((isPlainObject(value) || Array.isArray(value)) && !Object.isFrozen(value)) {
    for (const each of Object.values(Object.freeze(value))) deepFreeze(each);
  }
  return value;
}
