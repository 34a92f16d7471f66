import type { Codec, Document } from '@tailrace/core';
import { BsonType } from '@tailrace/core/internal';
import { keyDocument, typeOf, type Key } from '../bson/key.js';

/** How a command names one `_id`. */
export interface Address {
  readonly filter: Document;
  /** The `_id` in an `$expr`. */
  readonly operand: unknown;
  /** The `_id` for the driver. It has none for one that holds a date outside JavaScript's range. */
  readonly value?: unknown;
  /** Then the server makes the `_id`. As a variable it is a constant, and so uses the index. */
  readonly let?: Document;
}

export function addressOf(codec: Codec, key: Key): Address {
  const input = codec.expression(keyDocument(key));
  if (!('$literal' in input)) {
    const variables = { id: { $getField: { field: '_id', input } } };
    return { filter: { $expr: { $eq: ['$_id', '$$id'] } }, operand: '$$id', let: variables };
  }
  const value = (input.$literal as Map<string, unknown>).get('_id');
  // A bare value takes the server's fastest path, but a document could be read as operators.
  const filter = { _id: typeOf(key) === BsonType.document ? { $eq: value } : value };
  return { filter, operand: { $literal: value }, value };
}
