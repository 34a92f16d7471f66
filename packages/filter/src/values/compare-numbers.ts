import type { Document } from '@tailrace/core';
import { bsonClassOf } from './kind.js';

/** `coefficient` times ten to the `exponent`. */
interface Exact {
  readonly coefficient: bigint;
  readonly exponent: number;
}

const DECIMAL = /^(-?\d+)(?:\.(\d+))?(?:E([+-]?\d+))?$/;

/** The double nearest to a number of any BSON type. */
export function nearestDouble(value: unknown): number {
  if (typeof value === 'number') return value;
  switch (bsonClassOf(value)) {
    case 'Long':
      return Number(integerOf(value as Document));
    case 'Decimal128':
      return Number(String(value));
    default:
      return Number(value);
  }
}

/**
 * Compares by value, whatever the BSON types. NaN equals itself and is below every other number, as it is inside a
 * subdocument.
 */
export function compareNumbers(a: unknown, b: unknown): number | undefined {
  const x = nearestDouble(a);
  const y = nearestDouble(b);
  // Rounding never swaps two numbers, so only a tie needs a closer look.
  if (x < y) return -1;
  if (x > y) return 1;
  if (x !== y) return Number(Number.isNaN(y)) - Number(Number.isNaN(x));
  if (isDouble(a) && isDouble(b)) return 0;

  const left = exactOf(a);
  const right = exactOf(b);
  if (!left || !right) return undefined;
  const exponent = Math.min(left.exponent, right.exponent);
  const scaled = (side: Exact) => side.coefficient * 10n ** BigInt(side.exponent - exponent);
  return Math.sign(Number(scaled(left) - scaled(right)));
}

/** Whether the value is of a type that a double always holds exactly. */
function isDouble(value: unknown): boolean {
  return typeof value === 'number' || bsonClassOf(value) === 'Double' || bsonClassOf(value) === 'Int32';
}

/** Returns `undefined` for a double that the server may round to 34 digits before it compares it with a decimal. */
function exactOf(value: unknown): Exact | undefined {
  if (typeof value === 'bigint') return { coefficient: value, exponent: 0 };
  if (bsonClassOf(value) === 'Long') return { coefficient: integerOf(value as Document), exponent: 0 };
  if (isDouble(value)) {
    const double = Number(value);
    return Number.isInteger(double) && Math.abs(double) < 1e33 ? exactOf(BigInt(double)) : undefined;
  }
  const [, whole, fraction = '', exponent = '0'] = DECIMAL.exec(String(value)) ?? [];
  if (whole === undefined) return undefined;
  return { coefficient: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

/** The value is read as signed, as the server reads it, even if the `Long` is marked as unsigned. */
function integerOf({ high, low }: Document): bigint {
  return (BigInt(high | 0) << 32n) + BigInt(low >>> 0);
}
