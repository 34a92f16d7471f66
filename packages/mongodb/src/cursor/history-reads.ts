// Short-lived change streams that inspect the source's history, separately from a subscription's own cursor.

import type { Document } from '@tailrace/core';
import { closePinnedConnection, onAbort } from '@tailrace/core/internal';
import { compareTimes, timeOfToken, type Time, type Token } from '../position/token.js';
import { guardSession, hasUnknownServer, killOnShards, killOrphans } from '../server/orphans.js';
import { readNow } from '../server/probe.js';
import { MAJORITY_READ } from '../server/read-options.js';
import type { SourceInfo } from '../server/source-info.js';
import { watcherOf } from '../server/target.js';

const REPLY_MS = 100;
const DROPS = [{ $match: { operationType: { $in: ['drop', 'rename', 'dropDatabase', 'invalidate'] } } }];

interface Reply {
  /** The cluster time that the stream has reached, once the server has reported one. */
  readonly time: Time | undefined;
  readonly hasEvent: boolean;
}

/** Opens a stream at `from` and yields its replies. Each reply has at most one event. */
export async function* repliesFrom(
  { db, bson, selection }: SourceInfo,
  stream: { readonly from: Time; readonly stages: readonly Document[] },
  signal: AbortSignal,
): AsyncGenerator<Reply> {
  await using session = db.client.startSession({ causalConsistency: false });
  using _ = guardSession(db.client, session);
  const changes = watcherOf(db, selection.target).watch([...stream.stages, { $project: { _id: 1 } }], {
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
      const token = (event?._id ?? changes.resumeToken) as { _data: Token } | null | undefined;
      yield { time: token ? timeOfToken(token._data) : undefined, hasEvent: event !== null };
    }
  } finally {
    await changes.close().catch(() => {});
    unregister();
    if (hasUnknownServer(db.client)) killOrphans(db.client, session);
    else killOnShards(db.client, session);
  }
}

/** Whether, since `from`, the target's collection has been dropped or renamed, or another has been renamed to it. */
export async function findDrop(info: SourceInfo, from: Time, signal: AbortSignal): Promise<boolean> {
  const { db, selection, deployment } = info;
  const until = await readNow(db, selection, deployment, signal);
  for await (const { time, hasEvent } of repliesFrom(info, { from, stages: DROPS }, signal)) {
    if (hasEvent) return true;
    if (time && compareTimes(time, until) >= 0) break;
  }
  return false;
}
