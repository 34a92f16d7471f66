// A position has this form:
//
// m1.<database: 8 hex digits><set name: 8><cluster id: 8, or zeros if it may not be read>.<token>[.end]
//
// The prefix is made once for each cursor, so a change's position costs one concatenation.

import { createHash } from 'node:crypto';
import type { Position } from '@tailrace/core';
import { invalidOption } from '@tailrace/core/internal';
import { compareTimes, isToken, timeOfToken, type Time, type Token } from './token.js';

const PREFIX = /^m1\.[0-9a-f]{24}\./;
const PREFIX_LENGTH = 28;
const UNKNOWN = '00000000';
/**
 * Marks a position at which the server had nothing more to send for that cluster time. `caughtUp` relies on the mark,
 * and resuming ignores it.
 */
const END = '.end';

export interface Origin {
  readonly database: string;
  readonly setName: string;
  readonly clusterId: string | undefined;
}

const digest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 8);

export function prefixOf({ database, setName, clusterId }: Origin): string {
  return `m1.${digest(database)}${digest(setName)}${clusterId === undefined ? UNKNOWN : digest(clusterId)}.`;
}

export function atEnd(position: Position): Position {
  return position + END;
}

export function isAtEnd(position: Position): boolean {
  return position.endsWith(END);
}

/** Throws `INVALID_OPTIONS` if the position is malformed. */
export function tokenOf(position: Position): Token {
  const token = position.slice(PREFIX_LENGTH, isAtEnd(position) ? -END.length : undefined);
  if (PREFIX.test(position) && isToken(token)) return token;
  throw invalidOption(
    'A start',
    "'now', 'snapshot', a Date, a whole resume token or a position that this release of Tailrace can read",
    position,
  );
}

/** The position with another token. */
export function withToken(position: Position, token: Token): Position {
  return position.slice(0, PREFIX_LENGTH) + token;
}

export function comparePositions(a: Position, b: Position): number {
  const [left, right] = [a.slice(PREFIX_LENGTH), b.slice(PREFIX_LENGTH)];
  return left < right ? -1 : left > right ? 1 : 0;
}

/** The earliest position of one or more things that have one. */
export function earliestOf(holders: readonly { readonly position: Position }[]): Position {
  return holders.map(({ position }) => position).reduce((a, b) => (comparePositions(a, b) <= 0 ? a : b));
}

export function clusterTimeOf(position: Position): Time {
  return timeOfToken(tokenOf(position));
}

export function dateOf(position: Position): Date {
  return new Date(clusterTimeOf(position).t * 1000);
}

export function hasReached(position: Position, head: Position): boolean {
  if (comparePositions(position, head) >= 0) return true;
  return isAtEnd(position) && compareTimes(clusterTimeOf(position), clusterTimeOf(head)) === 0;
}

/** Says whether the position is from another database or another cluster than the source that has this prefix. */
export function foreignPart(position: Position, prefix: string): 'database' | 'cluster' | undefined {
  const [theirs, ours] = [partsOf(position), partsOf(prefix)];
  if (theirs.database !== ours.database) return 'database';
  const part = theirs.clusterId === UNKNOWN || ours.clusterId === UNKNOWN ? 'setName' : 'clusterId';
  return theirs[part] === ours[part] ? undefined : 'cluster';
}

function partsOf(prefix: string) {
  return { database: prefix.slice(3, 11), setName: prefix.slice(11, 19), clusterId: prefix.slice(19, 27) };
}
