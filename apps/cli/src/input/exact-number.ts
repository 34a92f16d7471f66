import { quote } from '@tailrace/core/internal';
import { usageError } from './usage-error.js';

const SHOWN = 60;

/** A number as it was typed. An integer past 2^53 becomes a `$numberLong`, and one that no type holds is refused. */
export function exactNumber(flag: string, text: string): number | { $numberLong: string } {
  const value = Number(text);
  const shown = text.length > SHOWN ? `${text.slice(0, SHOWN)}…` : text;
  const refuse = (type: string) =>
    usageError(
      `${flag} has the number ${shown}, which does not fit ${type}. Write {"$numberDecimal": ${quote(shown)}}.`,
    );
  if (!Number.isFinite(value)) throw refuse('a double');
  if (/[.eE]/.test(text)) {
    if (!keepsDigits(text, value)) throw refuse('a double');
    return value;
  }
  if (Number.isSafeInteger(value)) return value;
  if (BigInt.asIntN(64, BigInt(text)) !== BigInt(text)) throw refuse('64 bits');
  return { $numberLong: text };
}

/** No double is exactly 0.1. It is enough that the nearest one, printed, gives the digits back. */
function keepsDigits(text: string, value: number): boolean {
  const typed = digitsOf(text);
  if (typed === digitsOf(String(value))) return true;
  return typed.length <= 100 && typed === digitsOf(value.toPrecision(typed.length));
}

function digitsOf(text: string): string {
  return /[1-9](\d*[1-9])?/.exec(text.split(/e/i)[0]!.replace('.', ''))?.[0] ?? '';
}
