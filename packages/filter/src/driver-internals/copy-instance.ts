// A value may come from any copy of the driver, and BSON's classes have no method that copies one. So this relies on
// something that BSON does not document: a `Binary`, a `DBRef` and a `Code` keep all their state in enumerable
// properties.

import type { Document } from '@tailrace/core';

/**
 * Copies an instance of a BSON class and overrides some properties. The copy belongs to the same copy of the driver.
 */
export function copyInstance(instance: Document, properties: Document): Document {
  return Object.assign(Object.create(Object.getPrototypeOf(instance)), instance, properties);
}
