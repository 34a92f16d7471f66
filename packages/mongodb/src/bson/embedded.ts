import { BsonType, type Element } from '@tailrace/core/internal';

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
