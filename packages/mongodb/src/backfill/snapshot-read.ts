import type { Document } from '@tailrace/core';
import type { Bson } from '../bson/library.js';
import type { Time } from '../position/token.js';
import { BY_ID } from '../scan/pages.js';
import { RAW_ROWS, type RawBatch } from '../scan/replies.js';
import type { MemberConnection } from '../scan/scan-member.js';
import type { Namespace } from '../server/catalog.js';
import { codeOf } from '../server/failure.js';
import { killOrphans } from '../server/orphans.js';
import { READ } from '../server/read-options.js';
import { databaseOf } from '../server/target.js';

/**
 * The server no longer has the documents as they were at that time (239, and 250 through a router), or the collection
 * has been dropped, moved or otherwise changed since (246, 272).
 */
const TIME_TOO_OLD = new Set([239, 246, 250, 272]);
const INVALID_OPTIONS = 72;

export interface SnapshotRead {
  readonly member: MemberConnection;
  readonly bson: Bson;
  readonly time: Time;
  readonly signal: AbortSignal;
}

export const isTimeTooOld = (error: unknown) => TIME_TOO_OLD.has(codeOf(error));

/** A member that has not heard of a cluster time yet refuses to read at it. */
export const isTimeTooNew = (error: unknown) => codeOf(error) === INVALID_OPTIONS;

/**
 * Runs an aggregation on the collection as it was at a cluster time, and gives only the first reply. It uses a command,
 * because the driver's own `aggregate` drops `atClusterTime`.
 */
export async function readAtTime(
  { member: { db, readPreference }, bson, time, signal }: SnapshotRead,
  collection: Namespace,
  pipeline: readonly Document[],
  batchSize: number,
): Promise<RawBatch> {
  await using session = db.client.startSession({ causalConsistency: false });
  const options = { ...READ, ...RAW_ROWS, readPreference, session, signal };
  const readConcern = { level: 'snapshot', atClusterTime: new bson.Timestamp(time) };
  const command = { aggregate: collection.name, pipeline, hint: BY_ID, readConcern, cursor: { batchSize } };
  try {
    const { cursor } = await databaseOf(db, collection).command(command, options);
    // Only a reply of 16 MB leaves a cursor. A `killCursors` might go to another router than the one that has it.
    if (!cursor.id.isZero()) killOrphans(db.client, session);
    return { rows: cursor.firstBatch, last: cursor.id.isZero() };
  } catch (error) {
    // Unless the server has refused the command, its reply may have been lost, and with it the id of a cursor.
    if (Number.isNaN(codeOf(error))) killOrphans(db.client, session);
    throw error;
  }
}
