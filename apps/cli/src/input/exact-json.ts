import { quote } from '@tailrace/core/internal';
import { exactNumber } from './exact-number.js';
import { checkDepth } from './limits.js';
import { usageError } from './usage-error.js';

/** In valid JSON: a string, with its colon if it is a key; a number; or a bracket. */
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
