import { quote } from '@tailrace/core';
import { explainBadJson } from './explain-bad-json.js';
import { usageError } from './usage-error.js';

/** In valid JSON: a string, with its colon if it is a key; a number; or a brace. */
const TOKEN = /("(?:[^"\\]|\\.)*")(\s*:)?|(-?\d[\d.eE+-]*)|[{}]/g;

/**
 * `JSON.parse` without its silent losses: an integer past 2^53 becomes a `$numberLong`, and a repeated key or a number
 * out of range is refused.
 */
export function parseExactJson(flag: string, text: string): unknown {
  try {
    JSON.parse(text);
  } catch (error) {
    throw usageError(`${flag} is not JSON: ${explainBadJson(text, error)}`);
  }

  const openObjects: Set<string>[] = [];
  const exact = text.replace(TOKEN, (token, string?: string, colon?: string, number?: string) => {
    if (token === '{') openObjects.push(new Set());
    if (token === '}') openObjects.pop();
    if (string && colon) addKey(flag, openObjects.at(-1)!, JSON.parse(string) as string);
    return number ? exactNumber(flag, number) : token;
  });
  return JSON.parse(exact);
}

function addKey(flag: string, keys: Set<string>, key: string): void {
  if (keys.has(key)) {
    throw usageError(`${flag} has the key ${quote(key)} twice in one object. Merge the two, or list them in "$and".`);
  }
  keys.add(key);
}

function exactNumber(flag: string, text: string): string {
  const value = Number(text);
  const refuse = (type: string) =>
    usageError(`${flag} has the number ${text}, which does not fit ${type}. Write {"$numberDecimal": "${text}"}.`);
  if (/[.eE]/.test(text)) {
    if (!Number.isFinite(value) || (value === 0 && /^[^eE]*[1-9]/.test(text))) throw refuse('a double');
    return text;
  }
  if (Number.isSafeInteger(value)) return text;
  if (BigInt.asIntN(64, BigInt(text)) !== BigInt(text)) throw refuse('64 bits');
  return `{"$numberLong":"${text}"}`;
}
