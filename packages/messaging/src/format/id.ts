import { randomBytes } from 'node:crypto';

export interface ClusterTime {
  readonly t: number;
  readonly i: number;
}

const PROCESS = randomBytes(6).toString('hex');
let count = 0;

const hex = (number: number, digits: number) => number.toString(16).padStart(digits, '0');

/**
 * A group recovers messages in the order of their ids. So an id sorts by `time`, and among this process's ids of one time,
 * by its making.
 */
export function newId({ t, i }: ClusterTime): string {
  return hex(t, 8) + hex(i, 8) + PROCESS + hex(count++, 12);
}

/** For a message whose order does not matter, and for which the server's cluster time is not worth a round trip. */
export function roughTimeOf(date: Date): ClusterTime {
  return { t: Math.floor(date.getTime() / 1000), i: 0 };
}
