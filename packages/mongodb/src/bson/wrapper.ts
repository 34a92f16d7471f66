import { documentOf, type Element } from '@tailrace/core';
import { BSON } from 'mongodb';

/** Decodes one value into the class that keeps its BSON type. */
export function wrapperOf({ type, value }: Element): unknown {
  const alone = documentOf([{ bytes: Buffer.from([type, 0x76, 0]) }, { bytes: value }]);
  return BSON.deserialize(alone, { promoteValues: false, bsonRegExp: true }).v;
}
