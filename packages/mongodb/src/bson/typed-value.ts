import { documentOf, type Element } from '@tailrace/core/internal';
import type { Bson } from './library.js';

/** Decodes one value into the class that keeps its BSON type. */
export function typedValueOf({ type, value }: Element, bson: Bson): unknown {
  const alone = documentOf([{ bytes: Buffer.from([type, 0x76, 0]) }, { bytes: value }]);
  return bson.deserialize(alone, { promoteValues: false, bsonRegExp: true }).v;
}
