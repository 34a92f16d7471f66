import type { Document } from '@tailrace/core';
import { guardCursor } from '@tailrace/core/internal';
import type { ClientSession, Db } from 'mongodb';
import { bsonOf } from '../bson/library.js';
import type { Time } from '../position/key.js';
import type { Deployment } from './deployment.js';
import { Code, codeOf, troubleOf } from './failure.js';
import { ifAllowed } from './if-allowed.js';
import { hasRouters, isDirty, killOrphans, mayHaveLostKill } from './orphans.js';
import { MAJORITY_READ } from './read-options.js';
import { lossOfShard } from './removed-shard.js';
import type { Selection } from './selection.js';

/** Lost history shows at the first oplog entry. A probe that runs longer is only skipping other collections' writes. */
const LOSS_MS = 1000;
/** Any other probe has nothing to skip. This leaves a busy server time, and frees the connection of one that is stuck. */
const LONGEST_MS = 8000;
/** How a router may report that a shard has run out of `maxTimeMS`. */
const SHARD_OUT_OF_TIME = 202;
/** A router answers before its shards do, unless it is told to wait. */
const SHARD_WAIT_MS = 100;

interface Probe {
  readonly stage?: Document;
  readonly pipeline?: readonly Document[];
  readonly collation?: Document | undefined;
  readonly waitMs?: number;
  readonly maxTimeMS?: number;
  readonly session?: ClientSession;
  readonly signal?: AbortSignal | undefined;
}

/** Opens a stream and closes it again, to see what the server has against it. */
export async function probe(db: Db, selection: Selection, options: Probe = {}): Promise<void> {
  const { stage = {}, pipeline = [], collation, waitMs = 1, maxTimeMS = LONGEST_MS, session, signal } = options;
  const target = selection.only === undefined ? db : db.collection(selection.only);
  await using own = session ? undefined : db.client.startSession({ causalConsistency: false });
  const used = session ?? own!;
  const cursor = target.aggregate([{ $changeStream: stage }, ...pipeline], {
    ...MAJORITY_READ,
    ...(collation && { collation: collation as { locale: string } }),
    raw: true,
    session: used,
    batchSize: 1,
    maxTimeMS,
    maxAwaitTimeMS: waitMs,
    // A router kills a cursor whose pinned connection closes. Elsewhere an abort while it opens would leave it behind.
    ...(db.client.options.loadBalanced && { signal }),
  });
  let hasAnswered = false;
  try {
    await using _ = guardCursor(cursor);
    await cursor.tryNext();
    hasAnswered = true;
  } finally {
    // A router that fails to open a stream can leave the cursors that it had opened on its shards by then.
    if (isDirty(used) || (!hasAnswered && (hasRouters(db.client) || mayHaveLostKill(db.client, used))))
      killOrphans(db.client, used);
  }
}

/** The time of the last write: all that is committed lies at or before it, and every later write after it. */
export async function readNow(
  db: Db,
  selection: Selection,
  deployment: Deployment,
  signal?: AbortSignal,
): Promise<Time> {
  if (!deployment.sharded) return deployment.lastWrite;
  // Each shard has its own clock. A stream reaches them all: the first learns the latest, the second spreads it.
  // Only a session is sure to carry that time from one router to another.
  await using session = db.client.startSession();
  await probe(db, selection, { session, signal });
  const now = session.clusterTime?.clusterTime ?? deployment.lastWrite;
  await probe(db, selection, { session, signal });
  return now;
}

/** The error, if the oplog no longer reaches back to `time`, or if a shard has since been removed with its part. */
export async function lossAt(
  db: Db,
  selection: Selection,
  { sharded }: Deployment,
  time: Time,
  signal?: AbortSignal,
): Promise<unknown> {
  const removal = sharded && (await ifAllowed(lossOfShard(db, selection, time, signal)));
  if (removal) return removal;
  const { Timestamp } = bsonOf(db);
  try {
    await probe(db, selection, {
      stage: { startAtOperationTime: new Timestamp(time) },
      pipeline: [{ $project: { _id: 1 } }],
      waitMs: sharded ? SHARD_WAIT_MS : 1,
      maxTimeMS: LOSS_MS,
      signal,
    });
  } catch (error) {
    if (troubleOf(error) === 'history-lost') return error;
    if (codeOf(error) !== Code.maxTimeExpired && codeOf(error) !== SHARD_OUT_OF_TIME) throw error;
  }
  return undefined;
}
