import type { Document } from '@tailrace/core';
import { documentOf, elementsOf, endOfElement } from '@tailrace/core/internal';
import { exactValue } from '../bson/exact-expression.js';
import type { Bson } from '../bson/library.js';

/**
 * A document's `_id` as a BSON element in base64url. A scan cannot resume from a decoded id, because decoding can
 * change the order of keys and dates outside JavaScript's range.
 */
export type Id = string;

const FIRST_ELEMENT = 4;
const ID_NAME = Buffer.from('_id\0').readUInt32LE();
/** ObjectId, binary, int32 and int64. Two values of one of these types are equal only if their bytes are. */
const EXACT_TYPES = new Set([0x07, 0x05, 0x10, 0x12]);
const STRING = 0x02;

export function idOf(row: Buffer): Id {
  // The server stores `_id` first, though a document written by an old MongoDB may have it elsewhere.
  if (row.readUInt32LE(FIRST_ELEMENT + 1) !== ID_NAME) {
    return elementsOf(row)
      .find(({ name }) => name === '_id')!
      .bytes.toString('base64url');
  }
  return row.toString('base64url', FIRST_ELEMENT, endOfElement(row, FIRST_ELEMENT));
}

export function expressionOfId(id: Id, bson: Bson): Document {
  return exactValue(elementsOf(documentOf([{ bytes: Buffer.from(id, 'base64url') }]))[0]!, bson);
}

export function isId(text: string): boolean {
  const bytes = Buffer.from(text, 'base64url');
  try {
    return bytes.readUInt32LE(1) === ID_NAME && endOfElement(bytes, 0) === bytes.length;
  } catch {
    return false;
  }
}

/**
 * Whether two ids are certain to differ. In other cases only the server can tell, since different bytes can be equal
 * values.
 */
export function surelyDiffer(a: Id, b: Id, collated: boolean): boolean {
  const [type, other] = [a, b].map((id) => Buffer.from(id.slice(0, 2), 'base64url')[0]!);
  return a !== b && type === other && (EXACT_TYPES.has(type!) || (type === STRING && !collated));
}
