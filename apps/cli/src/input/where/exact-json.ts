import { quote } from '@tailrace/core/internal';
import { checkDepth } from './limits.js';
import { usageError } from '../usage.js';

/** Matches a token of valid JSON: a string (with its colon, if it is a key), a number, or a bracket. */
const TOKEN = /("(?:[^"\\]|\\.)*")(\s*:)?|(-?\d[\d.eE+-]*)|[{}[\]]/g;

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Reads valid JSON without the silent losses of `JSON.parse`, which rounds numbers and drops a repeated key. */
export function parseExactJson(flag: string, text: string): unknown {
  const open: Set<string>[] = [];
  const exact = text.replace(TOKEN, (token, string?: string, colon?: string, number?: string) => {
    if (token === '{' || token === '[') checkDepth(flag, open.push(new Set()));
    if (token === '}' || token === ']') open.pop();
    if (string && colon) addKey(flag, open.at(-1)!, JSON.parse(string) as string);
    const value = number && exactNumber(flag, number);
    return typeof value === 'object' ? JSON.stringify(value) : token;
  });
  return JSON.parse(exact);
}

export function addKey(flag: string, keys: Set<string>, key: string): void {
  if (keys.has(key)) {
    throw usageError(`${flag} has the key ${quote(key)} twice in one object. Merge the two, or list them in "$and".`);
  }
  keys.add(key);
}

const SHOWN = 60;

/**
 * Reads a number without rounding it. An integer above 2^53 becomes a `$numberLong`, and one that does not fit is
 * refused.
 */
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

/** No double is exactly 0.1, so it is enough that the nearest double prints as the digits that were typed. */
function keepsDigits(text: string, value: number): boolean {
  const typed = digitsOf(text);
  if (typed === digitsOf(String(value))) return true;
  return typed.length <= 100 && typed === digitsOf(value.toPrecision(typed.length));
}

function digitsOf(text: string): string {
  return /[1-9](\d*[1-9])?/.exec(text.split(/e/i)[0]!.replace('.', ''))?.[0] ?? '';
}
