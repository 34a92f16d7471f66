import { BsonType, documentOf, type Element } from '@tailrace/core/internal';
import type { Bson } from './library.js';

/** A field that holds these bytes, as a document or as an array. */
export function embedded(name: string, value: Buffer, type: number = BsonType.document): Element {
  return {
    type,
    name,
    value,
    get bytes() {
      return Buffer.concat([Buffer.from([type]), Buffer.from(`${name}\0`), value]);
    },
  };
}

/** Decodes one value into the class that keeps its BSON type. */
export function typedValueOf({ type, value }: Element, bson: Bson): unknown {
  const alone = documentOf([{ bytes: Buffer.from([type, 0x76, 0]) }, { bytes: value }]);
  return bson.deserialize(alone, { promoteValues: false, bsonRegExp: true }).v;
}
