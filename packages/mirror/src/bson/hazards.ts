import { BsonType, elementsOf } from '@tailrace/core/internal';

const TIMESTAMP = 0x11;
const DB_POINTER = 0x0c;

/** At the top level, a replacement may have no name that begins with `$`, and its Timestamp(0, 0) becomes now. */
export function survivesReplace(document: Uint8Array): boolean {
  return elementsOf(document).every(
    ({ type, name, value }) => !name.startsWith('$') && !(type === TIMESTAMP && value.readBigUInt64LE() === 0n),
  );
}

/** The driver sends `undefined` as null, and a DBPointer as a document. */
export function hasDeprecatedType(document: Uint8Array): boolean {
  return elementsOf(document).some(({ type, value }) =>
    type === BsonType.document || type === BsonType.array
      ? hasDeprecatedType(value)
      : type === BsonType.undefined || type === DB_POINTER,
  );
}
