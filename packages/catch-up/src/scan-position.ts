// A position within a snapshot has the form c1.<head: JSON in base64url>.<step>.<the source's state>
//
// The head is the same for a whole scan, so a row's position costs only a few concatenations.

import type { Head, Position, Positions, ScanPlace, Snapshots } from '@tailrace/core';
import { invalidOption } from '@tailrace/core/internal';

const MARK = 'c1.';
const FORM = /^c1\.([\w-]+)\.(\d{1,15})\.(.*)$/s;

export interface Snapshot {
  readonly snapshotId: string;
  /** The source's position at the snapshot's time. The stream goes on from there. */
  readonly from: Position;
  /** It is 2 if the first scan took longer than the oplog lasts. */
  readonly attempt: number;
}

export interface ScanPosition extends Snapshot, ScanPlace {
  /** Orders the positions of one scan, since the source's states have no order. It is zero before `begin`. */
  readonly step: number;
}

/** Takes the place of the source's state once a partition has handled all its rows. */
export const SCANNED = '!';

export function isScanPosition(position: unknown): position is Position {
  return typeof position === 'string' && position.startsWith(MARK);
}

export function scanPositions({ snapshotId, from, attempt }: Snapshot): (step: number, state: string) => Position {
  const head = `${MARK}${Buffer.from(JSON.stringify({ snapshotId, from, attempt })).toString('base64url')}.`;
  // A template would put each step's text into V8's number-to-string cache, and so into the old generation.
  return (step, state) => `${head}${step.toFixed(0)}.${state}`;
}

/** Gives `undefined` for any position that is not within a snapshot. */
export function parseScanPosition(position: unknown): ScanPosition | undefined {
  if (!isScanPosition(position)) return undefined;
  const [, head = '', step, state = ''] = FORM.exec(position) ?? [];
  const { snapshotId, from, attempt } = parseHead(head);
  if (typeof snapshotId === 'string' && typeof from === 'string' && typeof attempt === 'number') {
    return { snapshotId, from, attempt, step: Number(step), state };
  }
  throw invalidOption('A start', 'a position that is not cut short or damaged', position);
}

function parseHead(head: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(Buffer.from(head, 'base64url').toString()) };
  } catch {
    return {};
  }
}

/** The position in the source's stream. It also refuses a damaged scan state. */
function streamPositionOf(position: Position, snapshots: Snapshots): Position {
  const scan = parseScanPosition(position);
  if (scan && scan.state !== SCANNED) snapshots.checkState?.(scan.state);
  return scan?.from ?? position;
}

/** Orders a snapshot's positions just before its `from`, since its rows come ahead of every change from there on. */
export function withScans(positions: Positions, snapshots: Snapshots): Positions {
  return {
    scope: positions.scope,
    inSnapshot: isScanPosition,
    timeOf: (position) => positions.timeOf(streamPositionOf(position, snapshots)),
    compare(a, b) {
      const [left, right] = [parseScanPosition(a), parseScanPosition(b)];
      const byTime = positions.compare(left?.from ?? a, right?.from ?? b);
      if (byTime !== 0 || (!left && !right)) return byTime;
      return left && right ? left.step - right.step : left ? -1 : 1;
    },
  };
}

export function afterScans(head: Head): Head {
  return {
    read: (request) => head.read(request),
    reached: (position, target) => !isScanPosition(position) && head.reached(position, target),
  };
}
