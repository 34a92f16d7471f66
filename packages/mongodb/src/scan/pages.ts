import type { Collation, Definition, Document, Partition } from '@tailrace/core';
import { AbortScope, readAll, waitAtMost } from '@tailrace/core/internal';
import { compileSnapshotQuery, type SnapshotQuery } from '@tailrace/filter';
import type { ClientSession } from 'mongodb';
import type { Bson } from '../bson/library.js';
import { partitionStagesOfScan } from '../member/partition.js';
import type { PlannedSource } from '../member/plan.js';
import type { Time } from '../position/token.js';
import type { CollectionFacts } from '../server/catalog.js';
import { guardSession, killOrphansAndThrow } from '../server/orphans.js';
import { MAJORITY_READ } from '../server/read-options.js';
import { databaseOf } from '../server/target.js';
import { expressionOfId, idOf, type Id } from './id.js';
import { ownCollationOf, selectOnServer } from './own-collation.js';
import type { ReadAhead } from './read-ahead.js';
import { repliesByCommand, repliesByCursor, type RawBatch } from './replies.js';
import type { ScanMember } from './scan-member.js';
import type { Direction, ScanBounds } from './scan-state.js';

/**
 * A query waits on a member that has not yet replicated the snapshot's start time. After this long, the scan reports
 * that and tries another member.
 */
const LONGEST_WAIT_MS = 5000;
const CLOSE_MS = 500;
export const BY_ID = { _id: 1 };

/**
 * The ids from the bound of this direction (exclusive) to `through` (inclusive). Without `through`, the page runs up to
 * the opposite bound.
 */
export interface Page {
  readonly direction: Direction;
  readonly between: ScanBounds;
  readonly through: Id | undefined;
}

/**
 * Runs a scan's queries on one collection. It first finds a page's last id by counting ids, and then reads up to that
 * id. So a page examines a bounded number of documents however few match. And it never ends between two equal ids,
 * which two shards can hold.
 */
export class Pages {
  readonly query: SnapshotQuery;
  readonly size: number;
  readonly #info: PlannedSource;
  readonly #database: string;
  readonly #name: string;
  readonly #from: Time;
  readonly #partition: Document[];
  readonly #ownCollation: Collation | undefined;

  constructor(
    info: PlannedSource,
    collection: CollectionFacts,
    shardKey: string[],
    { definition, partition }: { definition: Definition; partition: Partition },
    from: Time,
  ) {
    this.query = compileSnapshotQuery(definition.filter, shardKey);
    this.size = definition.snapshot.pageSize;
    this.#partition = partitionStagesOfScan(definition, partition);
    this.#info = info;
    this.#database = collection.database;
    this.#name = collection.name;
    this.#from = from;
    this.#ownCollation = this.query.selects ? ownCollationOf(info.db, collection, info.plan.collation) : undefined;
  }

  /** Returns the last id of the next full page, or `undefined` if less than a page is left. */
  async boundary(
    member: ScanMember,
    direction: Direction,
    between: ScanBounds,
    signal: AbortSignal,
  ): Promise<Id | undefined> {
    const pipeline = [
      ...rangeStages({ direction, between, through: undefined }, this.#info.bson),
      { $skip: this.size - 1 },
      { $limit: 1 },
      { $project: { _id: 1 } },
    ];
    await using session = this.#sessionOn(member);
    const { readPreference } = member;
    const maxTimeMS = LONGEST_WAIT_MS + Math.ceil(this.size / 10);
    const options = { ...MAJORITY_READ, readPreference, session, maxTimeMS, hint: BY_ID, raw: true };
    const collection = this.#inDatabase(member).db.collection(this.#name);
    const [row] = await member.ask(signal, (signal) =>
      readAll(collection.aggregate<Buffer>(pipeline, { ...options, signal })),
    );
    return row && idOf(row);
  }

  /** Yields one server reply at a time, so that a page of large documents is never in memory at once. */
  async *read(member: ScanMember, page: Page, readAhead: ReadAhead, signal: AbortSignal): AsyncGenerator<RawBatch> {
    const pipeline = [
      ...rangeStages(page, this.#info.bson),
      ...this.#partition,
      ...(this.#ownCollation ? [] : this.query.stages),
    ];
    await using session = this.#sessionOn(member);
    using _ = guardSession(member.db.client, session);
    using reading = new AbortScope(signal);
    const query = {
      collection: this.#name,
      pipeline,
      hint: BY_ID,
      nextBatchSize: () => readAhead.reserve(this.size + 1),
      session,
      signal: reading.signal,
    };
    const replies = (this.#info.deployment.sharded ? repliesByCursor : repliesByCommand)(
      this.#inDatabase(member),
      query,
    );
    const nextReply = () =>
      member.ask(signal, () => replies.next()).catch(killOrphansAndThrow(member.db.client, session));
    try {
      for (let next; !(next = await nextReply()).done;) {
        const { rows, last } = next.value;
        readAhead.observe(rows);
        if (!this.#ownCollation) {
          yield { rows, last };
          continue;
        }
        const filter = { stages: this.query.stages, collation: this.#ownCollation, bson: this.#info.bson };
        const selected = await member.ask(signal, (signal) => selectOnServer(member, rows, filter, signal));
        // Otherwise the reply would stay in memory for as long as this generator is paused.
        rows.length = 0;
        yield { rows: selected, last };
      }
    } finally {
      reading.abort();
      // Killing the cursor must not wait for a node that is gone.
      await waitAtMost(CLOSE_MS, replies.return(undefined));
    }
  }

  #inDatabase(member: ScanMember): ScanMember {
    return { ...member, db: databaseOf(member.db, { database: this.#database }) };
  }

  /**
   * Starts a session whose reads wait for the snapshot's start time. The driver silently drops `afterClusterTime` when
   * it is given as an option.
   */
  #sessionOn({ db }: ScanMember): ClientSession {
    const session = db.client.startSession({ causalConsistency: true });
    const { clusterTime } = this.#info.deployment;
    if (clusterTime) session.advanceClusterTime(clusterTime);
    session.advanceOperationTime(new this.#info.bson.Timestamp(this.#from));
    return session;
  }
}

/** Uses `$expr`, which compares across BSON types as the index does. A plain `$gt` finds ids of one type only. */
export function rangeStages({ direction, between, through }: Page, bson: Bson): Document[] {
  const up = direction === 'ascending';
  const [near, far] = up ? [between.ascending, between.descending] : [between.descending, between.ascending];
  const compare = (operator: string, id: Id | undefined) =>
    id === undefined ? [] : [{ [operator]: ['$_id', expressionOfId(id, bson)] }];
  const bounds = [
    ...compare(up ? '$gt' : '$lt', near),
    ...(through === undefined ? compare(up ? '$lt' : '$gt', far) : compare(up ? '$lte' : '$gte', through)),
  ];
  return [...(bounds.length > 0 ? [{ $match: { $expr: { $and: bounds } } }] : []), { $sort: { _id: up ? 1 : -1 } }];
}
