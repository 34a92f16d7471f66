import { createHash, type Hash } from 'node:crypto';
import { BsonType, elementsOf } from '@tailrace/core/internal';

const END = Buffer.of(0);

/**
 * Equal only for equal bytes. It is far cheaper than `contentHash`, and enough to show that most documents are equal.
 */
export function byteHash(document: Uint8Array): string {
  return createHash('sha256').update(document).digest('base64');
}

/** Ignores the order of keys at every depth. Respects the order of arrays, and every type. */
export function contentHash(document: Uint8Array): string {
  return addFields(createHash('sha256'), document, false).digest('base64');
}

function addFields(hash: Hash, container: Uint8Array, isArray: boolean): Hash {
  const elements = elementsOf(container);
  if (!isArray) elements.sort((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0));
  for (const { type, bytes, value } of elements) {
    if (type === BsonType.document || type === BsonType.array) {
      addFields(hash.update(bytes.subarray(0, bytes.length - value.length)), value, type === BsonType.array);
    } else {
      hash.update(bytes);
    }
  }
  return hash.update(END);
}
