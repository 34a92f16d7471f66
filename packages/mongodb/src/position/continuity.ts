// Whether the source's history still leads on from a position. A cursor that opens by time does not notice if the source
// has been restored to a backup, or on MongoDB 7.0 if a shard has been removed.
//
// Only what a majority had is looked for, so an election or a rollback cannot have removed it. A position from a Date or
// from 'now' names nothing of the kind.

import { TailraceError, type Document, type Position } from '@tailrace/core';
import { quote, readFirst } from '@tailrace/core/internal';
import { findDrop, repliesFrom } from '../cursor/look-ahead.js';
import { transientError, troubleOf } from '../server/failure.js';
import { HistoryGone } from '../server/history-gone.js';
import { ifAllowed } from '../server/if-allowed.js';
import { READ } from '../server/read-options.js';
import { lossOfShard } from '../server/removed-shard.js';
import type { SourceInfo } from '../server/source-info.js';
import { collectionOfChange, compareTimes, timeOfKey, type Key, type Time } from './key.js';
import { dateOf, isAtEnd, keyOf } from './position.js';

/** For a stream to pass the position, where no cursor has shown yet that it can. */
const FEW_REPLIES = 3;

type Finding = 'present' | 'gone' | 'unknown';

export interface ContinuityCheck {
  readonly id: string;
  readonly position: Position;
  readonly signal: AbortSignal;
  /** A cursor has read past the position, so waiting for the answer cannot block. */
  readonly isPassed?: boolean;
  /** That cursor has repeated an event of the position's own time. */
  readonly wasRepeated?: boolean;
  /** The last event that this process has read, which a quiet position no longer names. */
  readonly lastEvent?: Key | undefined;
}

/** Throws `POSITION_MISMATCH` after a restore. Returns the loss, if changes after the position have gone with a shard. */
export async function checkContinuity(info: SourceInfo, check: ContinuityCheck): Promise<HistoryGone | undefined> {
  const { db, selection, deployment } = info;
  const { id, position, signal } = check;
  const key = keyOf(position);
  const loss = deployment.sharded ? await ifAllowed(lossOfShard(db, selection, timeOfKey(key), signal)) : null;
  if (loss) return loss;
  if (check.wasRepeated) return undefined;

  const isChange = collectionOfChange(key) !== undefined;
  const isEntry = !deployment.sharded && (isChange || isAtEnd(position));
  let finding = (isEntry && (await ifAllowed(findOplogEntry(info, timeOfKey(key), signal)))) || 'unknown';
  // On a sharded cluster an earlier change may have gone with a shard that the position is well past.
  const change = isChange ? key : deployment.sharded ? undefined : check.lastEvent;
  if (finding === 'unknown' && change !== undefined) finding = await findChange(info, change, check);
  if (finding !== 'gone') return undefined;
  // This user may not read which shards there were.
  if (loss === undefined)
    return new HistoryGone('the change at that position has gone: a shard was removed, or the cluster was restored');
  throw new TailraceError(
    'POSITION_MISMATCH',
    `The position of ${quote(id)} (${dateOf(position).toISOString()}) is not in the source's history, so the source ` +
      'has been restored to an earlier state. Changes that were handled may have been undone. Rebuild with ' +
      "admin(id).reset({ to: 'snapshot' }), or reset to the time of the backup to go on without a rebuild.",
  );
}

/** A restored set elects a primary before it writes, so the entries that it has lost lie between two terms. */
async function findOplogEntry({ db, bson, deployment }: SourceInfo, time: Time, signal: AbortSignal): Promise<Finding> {
  const oplog = db.client.db('local').collection<{ ts: Time; t?: number; o?: { msg?: unknown } }>('oplog.rs');
  const options = {
    ...READ,
    readConcern: { level: 'local' },
    projection: { ts: 1, t: 1, 'o.msg': 1 },
    signal,
  } as const;
  const first = (filter: Document, $natural: 1 | -1) =>
    readFirst(oplog.find(filter, { ...options, sort: { $natural } }));
  const ts = new bson.Timestamp(time);
  const next = await first({ ts: { $gte: ts } }, 1);
  if (!next) return 'unknown';
  if (compareTimes(next.ts, time) === 0) return 'present';

  // The server lets a stream open before the first entry of a new set, which is how a backup is often restored.
  const oldest = await first({}, 1);
  const before = oldest && compareTimes(oldest.ts, time) < 0 && (await first({ ts: { $lt: ts } }, -1));
  if (before ? before.t === next.t : oldest?.o?.msg !== 'initiating set') return 'unknown';
  if (deployment.commitPoint && compareTimes(deployment.commitPoint, next.ts) >= 0) return 'gone';
  throw transientError('The primary has not yet shown that a majority shares its history');
}

/** An unfiltered stream that opens at the time of a change begins with an event of that time. */
async function findChange(info: SourceInfo, key: Key, { signal, isPassed }: ContinuityCheck): Promise<Finding> {
  const { db, selection, collections } = info;
  const { only } = selection;
  // A token that was given as the start may be from a stream on another collection.
  if (!collections.some(({ uuid }) => uuid === collectionOfChange(key))) return 'unknown';
  const from = timeOfKey(key);
  const target = only === undefined ? db : db.collection(only);
  try {
    let replies = 0;
    for await (const { time, hasEvent } of repliesFrom(info, target, { from, stages: [] }, signal)) {
      if (time && compareTimes(time, from) > 0) break;
      if (hasEvent) return 'present';
      if (!isPassed && ++replies === FEW_REPLIES) return 'unknown';
    }
    // The collection may have had another name at that time.
    return only !== undefined && (await findDrop(info, only, from, signal)) ? 'unknown' : 'gone';
  } catch (error) {
    // The cursor itself reports that, if it concerns the position.
    if (troubleOf(error) === 'history-lost') return 'unknown';
    throw error;
  }
}
