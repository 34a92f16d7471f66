import type { Document } from '@tailrace/core';
import { BsonType, documentOf, elementsOf, endOfElement, type Element } from '@tailrace/core/internal';
import { exactValue } from '../bson/exact-expression.js';
import type { Bson } from '../bson/library.js';

/**
 * A document's `_id` as a BSON element in base64url. A scan cannot resume from a decoded id, because decoding can
 * change the order of keys and dates outside JavaScript's range.
 */
export type Id = string;

const FIRST_ELEMENT = 4;
const ID_NAME = Buffer.from('_id\0').readUInt32LE();
/** Binary, ObjectId, boolean, date, timestamp, int32 and int64. Two of one type are equal only if their bytes are. */
const EXACT_TYPES = new Set([0x05, 0x07, 0x08, 0x09, 0x11, 0x10, 0x12]);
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
  return exactValue(elementOf(id), bson);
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
  return a !== b && type === other && (EXACT_TYPES.has(type!) || valuesDiffer(elementOf(a), elementOf(b), collated));
}

function valuesDiffer(a: Element, b: Element, collated: boolean): boolean {
  if (a.type !== b.type) return false;
  if (a.type === BsonType.double) return Math.abs(a.value.readDoubleLE() - b.value.readDoubleLE()) > 0;
  if (a.type !== BsonType.document && a.type !== BsonType.array)
    return (EXACT_TYPES.has(a.type) || (a.type === STRING && !collated)) && !a.value.equals(b.value);
  const [left, right] = [elementsOf(a.value), elementsOf(b.value)];
  return (
    left.length !== right.length ||
    left.some((each, at) => each.name !== right[at]!.name || valuesDiffer(each, right[at]!, collated))
  );
}

const elementOf = (id: Id) => elementsOf(documentOf([{ bytes: Buffer.from(id, 'base64url') }]))[0]!;
