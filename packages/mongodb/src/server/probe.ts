import type { Document } from '@tailrace/core';
import { guardCursor, mapInBatches } from '@tailrace/core/internal';
import type { ClientSession, Db } from 'mongodb';
import { bsonOf } from '../bson/library.js';
import type { Time } from '../position/token.js';
import type { Deployment } from './deployment.js';
import { Code, codeOf, failureKindOf, ifAllowed } from './failure.js';
import { guardSession, hasRouters, hasUnknownServer, killOrphans } from './orphans.js';
import { MAJORITY_READ } from './read-options.js';
import { lossOfShard } from './removed-shard.js';
import { streamsOf, type Selection } from './selection.js';
import { aggregatorOf, changeStreamStage, type Target } from './target.js';

/**
 * The time limit for the probe of `lossAt`. The server reports lost history at once, so a probe that runs longer is
 * only skipping other collections' writes.
 */
const LOSS_MS = 1000;
/**
 * The time limit for other probes, which have nothing to skip. It is enough for a busy server, and frees the connection
 * of a stuck one.
 */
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

/** Opens the selection's change streams and closes them again, to see whether the server refuses one. */
export async function probe(db: Db, selection: Selection, options: Probe = {}): Promise<void> {
  await mapInBatches(streamsOf(selection), ({ target }) => probeTarget(db, target, options));
}

export async function probeTarget(db: Db, target: Target, options: Probe = {}): Promise<void> {
  const { stage = {}, pipeline = [], collation, waitMs = 1, maxTimeMS = LONGEST_MS, session, signal } = options;
  await using own = session ? undefined : db.client.startSession({ causalConsistency: false });
  const used = session ?? own!;
  const cursor = aggregatorOf(db, target).aggregate([changeStreamStage(target, stage), ...pipeline], {
    ...MAJORITY_READ,
    ...(collation && { collation: collation as { locale: string } }),
    raw: true,
    session: used,
    batchSize: 1,
    maxTimeMS,
    maxAwaitTimeMS: waitMs,
    // Pass the signal only behind a load balancer, where a router kills a cursor whose pinned connection closes.
    // Elsewhere an abort during the opening would leave the cursor on the server.
    ...(db.client.options.loadBalanced && { signal }),
  });
  using _session = guardSession(db.client, used);
  try {
    await using _cursor = guardCursor(cursor);
    await cursor.tryNext();
  } catch (error) {
    // A router that fails to open a stream can leave the cursors that it had opened on its shards by then.
    if (hasRouters(db.client) || hasUnknownServer(db.client)) killOrphans(db.client, used);
    throw error;
  }
}

/** The cluster time of the last write. Every committed write is at or before it, and every later write is after it. */
export async function readNow(
  db: Db,
  selection: Selection,
  deployment: Deployment,
  signal?: AbortSignal,
): Promise<Time> {
  if (!deployment.sharded) return deployment.lastWrite;
  // Each shard has its own clock, and opening a stream contacts them all. The first probe learns the latest time, and
  // the second passes it to every shard. Only a session is sure to carry that time from one router to another.
  await using session = db.client.startSession();
  const { target } = streamsOf(selection)[0]!;
  await probeTarget(db, target, { session, signal });
  const now = session.clusterTime?.clusterTime ?? deployment.lastWrite;
  await probeTarget(db, target, { session, signal });
  return now;
}

/**
 * Returns an error if the oplog no longer reaches back to `time`, or if a shard with watched data has been removed
 * since.
 */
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
    // All databases share the oplog, so one stream answers for them all.
    await probeTarget(db, streamsOf(selection)[0]!.target, {
      stage: { startAtOperationTime: new Timestamp(time) },
      pipeline: [{ $project: { _id: 1 } }],
      waitMs: sharded ? SHARD_WAIT_MS : 1,
      maxTimeMS: LOSS_MS,
      signal,
    });
  } catch (error) {
    if (failureKindOf(error) === 'history-lost') return error;
    if (codeOf(error) !== Code.maxTimeExpired && codeOf(error) !== SHARD_OUT_OF_TIME) throw error;
  }
  return undefined;
}
