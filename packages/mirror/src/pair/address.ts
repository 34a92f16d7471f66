import type { Codec, Document } from '@tailrace/core';
import { BsonType } from '@tailrace/core/internal';
import { keyDocument, typeOf, type Key } from '../bson/key.js';

/** The ways in which a command can refer to one `_id`. */
export interface Address {
  readonly filter: Document;
  /** The `_id` as an operand in an `$expr`. */
  readonly operand: unknown;
  /** The `_id` as a value for the driver. It is absent if the `_id` holds a date outside JavaScript's range. */
  readonly value?: unknown;
  /**
   * Present if there is no `value`: a variable in which the server computes the `_id`. Being constant, it can use the
   * index.
   */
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
