import type { Document } from '@tailrace/core';
import { bsonClassOf, kindOf } from '../values/kind.js';
import { MISSING } from './at-path.js';
import { UNSURE, type Test } from './verdict.js';

const ESCAPE = String.raw`\\[dDwWsS\\^$.*+?()[\]{}|/]`;
const CLASS = String.raw`\[\^?(?![:.=^])(?:${ESCAPE}|[^\\[\]])+\]`;
const ATOM = String.raw`${ESCAPE}|${CLASS}|[^\\^$*+?()[\]{}|]`;
const REPEAT = String.raw`(?:[*+?]|\{\d{1,2}(?:,\d{0,2})?\})\??`;

/**
 * One token of the syntax that JavaScript and the server's PCRE read alike. A group may be optional, but may not
 * repeat.
 */
const PIECE = new RegExp(
  String.raw`(?:${ATOM})(?<repeat>${REPEAT})?|\\[bB]|[$^]|\((?:\?:)?|(?<fork>\||\)\?)|\)`,
  'guy',
);

// The two engines differ on what ends a line. Outside ASCII, they also differ on letter case and white space.
const LINE_BREAK = /[\n\v\f\r\u0085\u2028\u2029]/;
const NOT_PLAIN_ASCII = /[^\t -~]/;

/** Long backtracking would block the event loop here, and on the server it hits a limit that changes the answer. */
const MOST_STEPS = 1_000_000;
/** V8 compiles a pattern at its first use, and only then refuses one that is too large. */
const LONGEST_SOURCE = 2000;

/** `regex` is text, a `RegExp` or a `BSONRegExp`, and `options` is the `$options` beside it. */
export function matchesPattern(regex: unknown, options: unknown = ''): Test {
  const [source, ownFlags] = partsOf(regex);
  if (typeof source !== 'string' || typeof options !== 'string') return UNSURE;
  const matchesText = textTest(source, ownFlags + options);

  return (value) => {
    // A collation does not apply to patterns.
    if (typeof value === 'string') return matchesText(value);
    if (value === MISSING) return false;
    // A stored regular expression matches if it has the same pattern and flags, which decoding does not keep exactly.
    const kind = kindOf(value);
    return kind === undefined || kind === 'regex' ? undefined : false;
  };
}

function partsOf(regex: unknown): [source: unknown, flags: string] {
  if (kindOf(regex) !== 'regex') return [regex, ''];
  const { pattern, options, source, ignoreCase } = regex as Document;
  return bsonClassOf(regex) === undefined ? [source, ignoreCase ? 'i' : ''] : [pattern, options];
}

function textTest(source: string, flags: string): Test<string> {
  if (source.length > LONGEST_SOURCE) return UNSURE;
  const pieces = [...source.matchAll(PIECE)];
  // Without line breaks in the text, `m` and `s` change nothing.
  if (pieces.map(([piece]) => piece).join('') !== source || !/^[imsu]*$/.test(flags)) return UNSURE;
  const ignoresCase = flags.includes('i');
  if (ignoresCase && NOT_PLAIN_ASCII.test(source)) return UNSURE;
  const local = tryCompile(source, ignoresCase ? 'iu' : 'u');
  if (!local) return UNSURE;

  // JavaScript also finds a `\B` between the halves of a surrogate pair.
  const risky = ignoresCase || /\\[sSB]/.test(source) ? NOT_PLAIN_ASCII : LINE_BREAK;
  const count = (group: string) => pieces.filter(({ groups }) => groups?.[group] !== undefined).length;
  const longest = (MOST_STEPS / 2 ** count('fork')) ** (1 / (count('repeat') + 1));
  return (text) => (text.length >= longest || risky.test(text) ? undefined : local.test(text));
}

function tryCompile(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
