// Short reads of the source's history, beside a subscription's own cursor.

import type { Document } from '@tailrace/core';
import { closePinnedConnection, onAbort } from '@tailrace/core/internal';
import type { Collection, Db } from 'mongodb';
import { compareTimes, timeOfKey, type Key, type Time } from '../position/key.js';
import { killOrphans, mayHaveLostKill } from '../server/orphans.js';
import { readNow } from '../server/probe.js';
import { MAJORITY_READ } from '../server/read-options.js';
import type { SourceInfo } from '../server/source-info.js';

const REPLY_MS = 100;
const DROPS = [{ $match: { operationType: { $in: ['drop', 'rename', 'dropDatabase', 'invalidate'] } } }];

interface Reply {
  /** How far the stream has come, once the server has said so. */
  readonly time: Time | undefined;
  readonly hasEvent: boolean;
}

/** The replies of a stream that opens at `from`, with at most one event each. */
export async function* repliesFrom(
  { db, bson }: SourceInfo,
  target: Db | Collection,
  stream: { readonly from: Time; readonly stages: readonly Document[] },
  signal: AbortSignal,
): AsyncGenerator<Reply> {
  await using session = db.client.startSession({ causalConsistency: false });
  const changes = target.watch([...stream.stages, { $project: { _id: 1 } }], {
    ...MAJORITY_READ,
    session,
    batchSize: 1,
    maxAwaitTimeMS: REPLY_MS,
    startAtOperationTime: new bson.Timestamp(stream.from),
  });
  const unregister = onAbort(signal, () => closePinnedConnection(session, signal.reason));
  try {
    for (;;) {
      signal.throwIfAborted();
      const event = await changes.tryNext();
      const token = (event?._id ?? changes.resumeToken) as { _data: Key } | null | undefined;
      yield { time: token ? timeOfKey(token._data) : undefined, hasEvent: event !== null };
    }
  } finally {
    await changes.close().catch(() => {});
    unregister();
    if (mayHaveLostKill(db.client, session)) killOrphans(db.client, session);
  }
}

/** Whether the collection of that name has been dropped or renamed since `from`, or another renamed to it. */
export async function findDrop(info: SourceInfo, name: string, from: Time, signal: AbortSignal): Promise<boolean> {
  const { db, selection, deployment } = info;
  const until = await readNow(db, selection, deployment, signal);
  for await (const { time, hasEvent } of repliesFrom(info, db.collection(name), { from, stages: DROPS }, signal)) {
    if (hasEvent) return true;
    if (time && compareTimes(time, until) >= 0) break;
  }
  return false;
}
