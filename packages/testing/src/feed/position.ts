// A position has the form t1.<the feed: 8 hex digits>.<token>
//
// A token is a time in milliseconds and a count, 12 hex digits each, so it sorts as text in commit order.

import type { Position } from '@tailrace/core';
import { invalidOption } from '@tailrace/core/internal';

export type Token = string;

const FORM = /^t1\.[0-9a-f]{8}\.([0-9a-f]{24})$/;

const digits = (number: number) => number.toString(16).padStart(12, '0');

export function prefixOf(feed: string): string {
  return `t1.${feed}.`;
}

export function tokenAt(ms: number, count: number): Token {
  return digits(Math.max(0, ms)) + digits(count);
}

export { tokenAt as keyAt };

export function timeOfToken(token: Token): Date {
  return new Date(parseInt(token.slice(0, 12), 16));
}

/** Throws `INVALID_OPTIONS` if the position is malformed. */
export function tokenOf(position: Position): Token {
  const token = FORM.exec(position)?.[1];
  if (token !== undefined) return token;
  throw invalidOption('A start', "'now', 'snapshot', a Date or a position from a memory feed", position);
}

export function comparePositions(a: Position, b: Position): number {
  const [left, right] = [tokenOf(a), tokenOf(b)];
  return left < right ? -1 : left > right ? 1 : 0;
}
