import { createHash } from 'node:crypto';
import type { Change } from '@tailrace/core';

type ChangeFields = Omit<Change, 'id' | 'removed' | 'eventId'> & {
  readonly database: string;
  readonly eventId: string;
  /** A lookup found no document. */
  readonly isGone: boolean;
};

/** Has the same fields as a change from the real source, in the same order. Absent ones are `undefined`. */
export function buildChange(fields: ChangeFields): Change {
  const {
    type,
    isGone,
    documentKey,
    database,
    collection,
    document,
    before,
    update,
    time,
    position,
    version,
    eventId,
    transactionId,
  } = fields;
  const removed = type === 'delete' || type === 'leave' || isGone;
  const id: unknown = documentKey._id;
  return {
    type,
    removed,
    id,
    documentKey,
    database,
    collection,
    document,
    before,
    update,
    time,
    position,
    version,
    eventId,
    transactionId,
  } as Change;
}

/** Short text that is unique to these parts. */
export function eventIdOf(...parts: string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
