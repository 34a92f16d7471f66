import { documentOf, elementsOf } from '@tailrace/core/internal';

/**
 * The bytes of the BSON element `_id`, as a string with one character for each byte. So 1 and 1.0 are two keys,
 * although the server treats them as one `_id`. A string works as the key of a `Map`, and does not keep the server's
 * reply in memory.
 */
export type Key = string;

/** Takes a document or a change's document key. */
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
