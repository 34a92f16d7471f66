// While a backfill runs, a position has the form b1.<step>~<id>~<rows>~<total>~<the source's state>~<stream position>
//
// The step orders the positions that have one stream position. It counts only within a run, because `durable` stores the
// stream position and the progress apart.

import type { Backfills, Head, Position, Positions } from '@tailrace/core';
import { invalidOption } from '@tailrace/core/internal';
import { SCANNED } from './scan-position.js';

const MARK = 'b1.';
const FORM = /^b1\.(\d{1,15})~(\w+)~(\d{1,15})~(\d{1,15})~([^~]+)~(.+)$/s;

export const isBackfillPosition = (position: unknown): position is Position =>
  typeof position === 'string' && position.startsWith(MARK);

export function backfillPositions(
  stream: Position,
  { id, rows, total }: { id: string; rows: number; total: number },
): (step: number, state: string) => Position {
  const middle = `~${id}~${rows.toFixed(0)}~${total.toFixed(0)}~`;
  const end = `~${stream}`;
  return (step, state) => `${MARK}${step.toFixed(0)}${middle}${state}${end}`;
}

function parse(position: Position) {
  const [, step, id = '', rows, total, state, stream] = FORM.exec(position) ?? [];
  if (stream === undefined) throw invalidOption('A start', 'a position that is not cut short or damaged', position);
  const progress = { id, state: state === SCANNED ? undefined : state, rows: Number(rows), total: Number(total) };
  return { step: Number(step), position: stream, progress };
}

export const backfills: Backfills = {
  split: (position) => (isBackfillPosition(position) ? parse(position) : undefined),
};

/** The stream's part of a backfill's position. Anything else stays as it is. */
export function withoutBackfill<T>(position: T): T | Position {
  return isBackfillPosition(position) ? parse(position).position : position;
}

/** Orders a backfill's positions just after their stream position. */
export function withBackfills(positions: Positions): Positions {
  const placeOf = (position: Position) => (isBackfillPosition(position) ? parse(position) : { position, step: -1 });
  return {
    ...positions,
    timeOf: (position) => positions.timeOf(withoutBackfill(position)),
    compare(a, b) {
      if (!isBackfillPosition(a) && !isBackfillPosition(b)) return positions.compare(a, b);
      const [left, right] = [placeOf(a), placeOf(b)];
      return positions.compare(left.position, right.position) || left.step - right.step;
    },
  };
}

export function besideBackfills(head: Head): Head {
  return { ...head, reached: (position, target) => head.reached(withoutBackfill(position), target) };
}
