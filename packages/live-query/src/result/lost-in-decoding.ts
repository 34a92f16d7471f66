import { BsonType, elementsOf, type Element } from '@tailrace/core/internal';

/** In milliseconds, on either side of 1970. */
const DATE_RANGE = 8_640_000_000_000_000n;
/** Undefined, a regular expression, a DBPointer, and code with a scope. */
const LOSSY_TYPES = new Set([BsonType.undefined, 0x0b, 0x0c, 0x0f]);

/**
 * Text for what the `valueKey` of the decoded value does not show, which for most values is nothing. Together the two
 * differ for values that differ to the server. Neither shows a number's type, since a replace may change that of an `_id`.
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
  // An object holds each name once, and puts those that are integers first.
  const decoded = Object.keys(Object.fromEntries(names.map((name) => [name, true])));
  // The driver makes a DBRef of a document with `$ref`, whatever the order of its fields.
  if (decoded.length < names.length || names.includes('$ref')) return document.toString('hex');
  return (decoded.every((name, at) => name === names[at]) ? '' : JSON.stringify(names)) + lostAmong(fields);
}

function lostAmong(elements: readonly Element[]): string {
  const parts = elements.map(lostInDecoding);
  return parts.some((part) => part !== '') ? `(${parts.join()})` : '';
}

/** The double 0.5 equals the decimal 0.5, but 0.1 only prints like it. A fraction of n binary places has n decimal ones. */
function printsExactly(number: number): boolean {
  if (Number.isInteger(number) || !Number.isFinite(number)) return true;
  const [digits, exponent] = Math.abs(number).toExponential().replace('.', '').split('e');
  return Number.isInteger(number * 2 ** (digits!.length - 1 - Number(exponent)));
}
