// A row's key must tell any two ids apart, so this file has to know which values the driver's BSON library decodes with
// a loss. The library does not document that.

import { BsonType, elementsOf, type Element } from '@tailrace/core/internal';

/** In milliseconds, on either side of 1970. */
const DATE_RANGE = 8_640_000_000_000_000n;
/** Undefined, a regular expression, a DBPointer, and code with a scope. */
const LOSSY_TYPES = new Set([BsonType.undefined, 0x0b, 0x0c, 0x0f]);

/**
 * Returns text for the part of a BSON value that is lost when the driver decodes it. For most values that is empty. If
 * the server sees two values as different, then they differ in this text or in the `valueKey` of the decoded value.
 * Neither shows a number's type, because a replace may change the type of an `_id`.
 */
export function lostInDecoding({ type, value }: Element): string {
  switch (type) {
    case BsonType.document:
      return lostInDocument(value);
    case BsonType.array:
      return lostAmong(elementsOf(value));
    case BsonType.date: {
      const ms = value.readBigInt64LE();
      return ms > DATE_RANGE || ms < -DATE_RANGE ? String(ms) : '';
    }
    case BsonType.double:
      return printsExactly(value.readDoubleLE()) ? '' : 'double';
    default:
      return LOSSY_TYPES.has(type) ? `${type}:${value.toString('hex')}` : '';
  }
}

function lostInDocument(document: Buffer): string {
  const fields = elementsOf(document);
  const names = fields.map(({ name }) => name);
  // A JavaScript object holds each name only once, and puts names that are integers first.
  const decoded = Object.keys(Object.fromEntries(names.map((name) => [name, true])));
  // The driver makes a DBRef of a document with `$ref`, whatever the order of its fields.
  if (decoded.length < names.length || names.includes('$ref')) return document.toString('hex');
  return (decoded.every((name, at) => name === names[at]) ? '' : JSON.stringify(names)) + lostAmong(fields);
}

function lostAmong(elements: readonly Element[]): string {
  const parts = elements.map(lostInDecoding);
  return parts.some((part) => part !== '') ? `(${parts.join()})` : '';
}

/**
 * Whether a double is exactly the decimal number that it prints as. That is true of 0.5, but not of 0.1. It holds if
 * the double has no more binary places than its text has decimal places.
 */
function printsExactly(number: number): boolean {
  if (Number.isInteger(number) || !Number.isFinite(number)) return true;
  const [digits, exponent] = Math.abs(number).toExponential().replace('.', '').split('e');
  return Number.isInteger(number * 2 ** (digits!.length - 1 - Number(exponent)));
}
