import { inspect } from 'node:util';
import type { ChangeRef } from '../contracts/change.js';
import { redact } from './redact.js';

const LONGEST = 200;
// oxlint-disable-next-line no-control-regex -- these are what it escapes
const CONTROL = /[\u0000-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Escapes whatever could move a terminal's cursor, start a line in a log or reorder text. JSON stays JSON. */
export function escapeControls(text: string): string {
  return text.replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A user's value as a short, single line for a message. */
export function quote(value: unknown): string {
  const text = typeof value === 'string' ? JSON.stringify(value) : inspect(value, { breakLength: Infinity, depth: 3 });
  return escapeControls(text.length > LONGEST + 2 ? `${text.slice(0, LONGEST)}…` : text);
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  const hasMessage = typeof error === 'object' && error !== null && 'message' in error;
  return redact(hasMessage && typeof error.message === 'string' ? escapeControls(error.message) : quote(error));
}

export function describeChange(change: Pick<ChangeRef, 'collection' | 'documentKey'>): string {
  return `${quote(change.documentKey)} in ${quote(change.collection)}`;
}
