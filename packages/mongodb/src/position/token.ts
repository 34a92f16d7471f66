import { isKey, type Key } from './key.js';

/** The length of a token with only a time, a version, a kind and the end mark. A shorter one has been truncated. */
const SHORTEST = 26;

/** Reads a resume token that a user's own `watch()` loop has stored: either its `_data`, or the whole token as JSON. */
export function keyOfToken(text: string): Key | undefined {
  const key = dataOf(text)?.toUpperCase();
  return key !== undefined && key.length >= SHORTEST && key.length % 2 === 0 && key.endsWith('04') && isKey(key)
    ? key
    : undefined;
}

function dataOf(text: string): string | undefined {
  if (!/^["{]/.test(text)) return text;
  try {
    const token = JSON.parse(text) as string | { _data?: unknown };
    const data = typeof token === 'string' ? token : token._data;
    return typeof data === 'string' ? data : undefined;
  } catch {
    return undefined;
  }
}
