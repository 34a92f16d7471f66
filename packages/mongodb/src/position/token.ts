import { isKey, type Key } from './key.js';

/** A time, a version, a kind and the end mark. Anything shorter has been cut. */
const SHORTEST = 26;

/** The key of a driver's resume token, as a `watch()` loop may have stored it: its `_data`, or the token as JSON. */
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
