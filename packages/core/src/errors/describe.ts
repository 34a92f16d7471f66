import { inspect } from 'node:util';
import type { ChangeRef } from '../contracts/change.js';
import type { StoredError } from '../contracts/dead-letter.js';
import { redact, shorten } from './redact.js';

const LONGEST = 200;
const LONGEST_MESSAGE = 8000;
// oxlint-disable-next-line no-control-regex -- these are what it escapes
const CONTROL = /[\u0000-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/**
 * Escapes characters that could move a terminal's cursor, start a line in a log or reorder text. Valid JSON stays
 * valid.
 */
export function escapeControls(text: string): string {
  return escapeCodeUnits(text, CONTROL);
}

/** Replaces each UTF-16 code unit that the pattern matches with `prefix` and four hex digits. Stored keys rely on this. */
export function escapeCodeUnits(text: string, pattern: RegExp, prefix = '\\u'): string {
  return text.replace(pattern, (unit) => prefix + unit.charCodeAt(0).toString(16).padStart(4, '0'));
}

/** A user's value as a short, single line for a message. */
export function quote(value: unknown): string {
  const text = typeof value === 'string' ? JSON.stringify(value.slice(0, LONGEST + 1)) : inspectSafely(value);
  return escapeControls(text.length > LONGEST + 2 ? shorten(text, LONGEST) : text);
}

function inspectSafely(value: unknown): string {
  try {
    return inspect(value, { breakLength: Infinity, depth: 3 });
  } catch {
    return 'a value that cannot be shown';
  }
}

/** A field of anything that was thrown. It is `undefined` if reading it throws, as a getter or a revoked proxy can. */
export function fieldOf(error: unknown, name: PropertyKey): unknown {
  try {
    return (error as Record<PropertyKey, unknown> | null | undefined)?.[name];
  } catch {
    return undefined;
  }
}

/** The message of anything that was thrown, as one line of bounded length, without passwords. */
export function messageOf(error: unknown): string {
  const message = typeof error === 'object' ? fieldOf(error, 'message') : undefined;
  return typeof message === 'string' ? safeText(message, LONGEST_MESSAGE) : redact(quote(error));
}

/** What may be logged or stored of anything that was thrown. */
export function errorFields(error: unknown): StoredError {
  const [name, code, stack] = ['name', 'code', 'stack'].map((field) => fieldOf(error, field));
  return {
    name: typeof name === 'string' ? safeText(name, LONGEST) : 'Error',
    ...(typeof code === 'string' && { code: safeText(code, LONGEST) }),
    ...(typeof code === 'number' && { code }),
    message: messageOf(error),
    ...(typeof stack === 'string' && { stack: safeStack(stack) }),
  };
}

function safeText(text: string, longest: number): string {
  // Escaping lengthens the text, so it is cut again.
  return shorten(escapeControls(redact(shorten(text, longest - 4))), longest - 4);
}

/** A stack begins with the message. If the stack is too long, its middle is cut out, so that the frames are kept. */
function safeStack(stack: string): string {
  const half = LONGEST_MESSAGE / 2 - 5;
  const escaped = (text: string) => redact(text).split('\n').map(escapeControls).join('\n');
  if (stack.length <= 2 * half) return shorten(escaped(stack), 2 * half);
  const frames = stack.slice(-half).split('\n').slice(1);
  const tail = frames.filter((line) => line.startsWith('    at ')).join('\n');
  return `${shorten(escaped(shorten(stack, half)), half)}\n${shorten(escaped(tail), half)}`;
}

export function describeCollection(collection: string | undefined, database: string | undefined): string {
  return quote(collection) + (database === undefined ? '' : ` (database ${quote(database)})`);
}

export function describeChange(change: Pick<ChangeRef, 'database' | 'collection' | 'documentKey'>): string {
  return `${quote(change.documentKey)} in ${describeCollection(change.collection, change.database)}`;
}
