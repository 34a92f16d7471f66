import { documentOf, elementsOf } from '@tailrace/core/internal';

/**
 * The BSON element `_id`, one character a byte. So 1 and 1.0 are two keys, though the server takes them for one. As
 * text it can be kept in a `Map`, and holds on to no reply.
 */
export type Key = string;

/** Of a document or a document key. */
export function keyOf(document: Uint8Array): Key {
  return elementsOf(document)
    .find(({ name }) => name === '_id')!
    .bytes.toString('latin1');
}

export function typeOf(key: Key): number {
  return key.charCodeAt(0);
}

/** The BSON document `{ _id }`. */
export function keyDocument(key: Key): Buffer {
  return documentOf([{ bytes: Buffer.from(key, 'latin1') }]);
}
