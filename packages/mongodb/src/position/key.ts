// A token is a place in the oplog, as text that sorts in commit order. It is a resume token's `_data`, or a stand-in
// that `tokenBefore` or `tokenAfter` makes. The server does not document the layout of `_data`, so all code that relies
// on it is in this file, and tests check it against real servers.
//
//   82 <seconds: 8 hex digits> <increment: 8 hex digits> <version, kind, place in the transaction, document key> 04

/** A cluster time. */
export interface Time {
  readonly t: number;
  readonly i: number;
}

export type Key = string;

const TIME_END = 18;
const AFTER_ALL = 'FF';
const FIRST_FRAGMENT_END = '2904';
const hexOf = (text: string) => Buffer.from(text).toString('hex').toUpperCase();
/**
 * Matches a change's token. It captures the collection's UUID, which is followed by a document that begins with
 * `operationType`.
 */
const CHANGE = new RegExp(
  `^.{${TIME_END},48}?5A1004(.{32})463C${hexOf('operationType')}003C` +
    `(?:${['insert', 'update', 'replace', 'delete'].map(hexOf).join('|')})00`,
);

const hex = (number: number) => number.toString(16).toUpperCase().padStart(8, '0');

/** A token that sorts before every change of that cluster time. */
export function keyBefore({ t, i }: Time): Key {
  return `82${hex(t)}${hex(i)}`;
}

/** A token that sorts after every change of that cluster time. */
export function keyAfter(time: Time): Key {
  return keyBefore(time) + AFTER_ALL;
}

export function timeOfKey(key: Key): Time {
  return { t: parseInt(key.slice(2, 10), 16), i: parseInt(key.slice(10, TIME_END), 16) };
}

export function isKey(text: string): boolean {
  return text.length >= TIME_END && text.startsWith('82') && !/[^0-9A-F]/.test(text);
}

export function compareTimes(a: Time, b: Time): number {
  return a.t - b.t || a.i - b.i;
}

/** Derives, from a split change's first fragment, the token that the change would have had if it had not been split. */
export function keyOfWhole(firstFragment: Key): Key {
  return firstFragment.endsWith(FIRST_FRAGMENT_END) ? `${firstFragment.slice(0, -4)}04` : firstFragment;
}

/** The collection's UUID in hex, if the token is that of an insert, an update, a replacement or a delete. */
export function collectionOfChange(key: Key): string | undefined {
  return CHANGE.exec(key)?.[1]?.toLowerCase();
}
