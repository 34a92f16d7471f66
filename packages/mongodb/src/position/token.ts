// A token is a place in the oplog, as text that sorts in commit order. It is a resume token's `_data`, or a stand-in
// that a function here makes. The server does not document the layout of `_data`, so this is the only file
// of the package that relies on it, and tests check it against real servers.
//
//   82 <seconds: 8 hex digits> <increment: 8 hex digits> <version, kind, place in the transaction, document key> 04

/** A cluster time. */
export interface Time {
  readonly t: number;
  readonly i: number;
}

export type Token = string;

const TIME_END = 18;
const AFTER_ALL = 'FF';
const BEFORE_WRITE = '00';
/** Matches what follows the time in `tokenBefore`, in `tokenBeforeWrite` and in the server's high water mark. */
const NO_EVENT = /^(?:$|00$|2B0[24]29)/;
const LAST_INCREMENT = 2 ** 31 - 1;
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
export function tokenBefore({ t, i }: Time): Token {
  return `82${hex(t)}${hex(i)}`;
}

/** A token that sorts after every change of that cluster time. */
export function tokenAfter(time: Time): Token {
  return tokenBefore(time) + AFTER_ALL;
}

/** Like `tokenBefore`, for the time of a write that a stream has sent. Unlike that write's own token, it holds no key. */
export function tokenBeforeWrite(time: Time): Token {
  return tokenBefore(time) + BEFORE_WRITE;
}

export function isBeforeWrite(token: Token): boolean {
  return token.length === TIME_END + BEFORE_WRITE.length && token.endsWith(BEFORE_WRITE);
}

/** Whether the token sorts after every change of its cluster time. */
export function isAfterAll(token: Token): boolean {
  return token.slice(TIME_END) === AFTER_ALL;
}

/** Whether the token sorts before every event of its cluster time, as one does that the server makes with no event. */
export function isBeforeAll(token: Token): boolean {
  return NO_EVENT.test(token.slice(TIME_END));
}

/** The latest cluster time that there can be before this one. */
export function timeBefore({ t, i }: Time): Time {
  return i > 0 ? { t, i: i - 1 } : { t: t - 1, i: LAST_INCREMENT };
}

export function timeOfToken(token: Token): Time {
  return { t: parseInt(token.slice(2, 10), 16), i: parseInt(token.slice(10, TIME_END), 16) };
}

/** The first cluster time of that second. Zero would mean "unset" to the server. */
export function timeOfDate(date: Date): Time {
  return { t: Math.max(1, Math.floor(date.getTime() / 1000)), i: 0 };
}

export function isToken(text: string): boolean {
  return text.length >= TIME_END && text.startsWith('82') && !/[^0-9A-F]/.test(text);
}

export function compareTimes(a: Time, b: Time): number {
  return a.t - b.t || a.i - b.i;
}

/** Derives, from a split change's first fragment, the token that the change would have had if it had not been split. */
export function tokenOfWhole(firstFragment: Token): Token {
  return firstFragment.endsWith(FIRST_FRAGMENT_END) ? `${firstFragment.slice(0, -4)}04` : firstFragment;
}

/** The collection's UUID in hex, if the token is that of an insert, an update, a replacement or a delete. */
export function collectionOfChange(token: Token): string | undefined {
  return CHANGE.exec(token)?.[1]?.toLowerCase();
}

/** The length of a token with only a time, a version, a kind and the end mark. A shorter one has been truncated. */
const SHORTEST = 26;

/** Reads a resume token that a user's own `watch()` loop has stored: either its `_data`, or the whole token as JSON. */
export function parseResumeToken(text: string): Token | undefined {
  const token = dataOf(text)?.toUpperCase();
  return token !== undefined &&
    token.length >= SHORTEST &&
    token.length % 2 === 0 &&
    token.endsWith('04') &&
    isToken(token)
    ? token
    : undefined;
}

function dataOf(text: string): string | undefined {
  if (!/^["{]/.test(text)) return text;
  try {
    const parsed = JSON.parse(text) as string | { _data?: unknown };
    const data = typeof parsed === 'string' ? parsed : parsed._data;
    return typeof data === 'string' ? data : undefined;
  } catch {
    return undefined;
  }
}
