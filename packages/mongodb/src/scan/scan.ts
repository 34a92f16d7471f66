import { setImmediate as nextTurn } from 'node:timers/promises';
import type {
  ChangesItem,
  Context,
  Definition,
  FeedSource,
  GapItem,
  ResumePoint,
  ScanRequest,
  Snapshots,
  UndecodableItem,
} from '@tailrace/core';
import { AbortScope, mapInBatches, waitAtMost, type MemoryBudget } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { planOf, type PlannedSource } from '../member/plan.js';
import { clusterTimeOf, dateOf, tokenOf } from '../position/position.js';
import { tokenAfter } from '../position/token.js';
import { readShardKey, type CollectionFacts } from '../server/catalog.js';
import { collectionDropped } from '../server/failure.js';
import { lossAt, readNow } from '../server/probe.js';
import { READ } from '../server/read-options.js';
import { readWithRetry } from '../server/retry.js';
import { checkPositions, readSourceInfo, refreshSourceInfo, type SourceInfo } from '../server/source-info.js';
import { databaseOf } from '../server/target.js';
import type { Watchdog } from '../watchdog/watchdog.js';
import { CollectionScan, endOfSlice } from './collection-scan.js';
import { Pages } from './pages.js';
import { ScanReaders } from './readers.js';
import { rowItems } from './rows.js';
import type { ScanMember } from './scan-member.js';
import { isSameCollection, nextCollection, type CollectionId } from './scan-order.js';
import { parseState, stateAtStartOf, stateWriter, type ScanState } from './scan-state.js';

type ScanItem = ChangesItem | GapItem | UndecodableItem;

/**
 * How often a scan checks that the oplog still reaches its start time. Otherwise a useless scan could run for hours.
 */
const CHECK_HISTORY_MS = 30_000;
const CLOSE_MS = 1000;

/**
 * Fixes the snapshot's start time, from which the stream will continue. It is the majority commit point. Opening a
 * stream first and then scanning would lose writes: that stream starts after the last applied write, while a majority
 * read sees only up to the commit point.
 */
export async function beginScan(db: Db, source: FeedSource, signal: AbortSignal): ReturnType<Snapshots['begin']> {
  const { deployment, selection, collections } = await readSourceInfo(db, source, signal, { needsCatalog: false });
  const version = tokenAfter(deployment.commitPoint ?? (await readNow(db, selection, deployment, signal)));
  const state = stateAtStartOf(nextCollection(collections), 0, db.databaseName);
  return { from: deployment.prefix + version, state: stateWriter(state)(state), version };
}

export interface ScanOptions {
  readonly definition: Definition;
  readonly resumePoint: ResumePoint;
  readonly context: Context;
  readonly memory: MemoryBudget;
}

/** One run of a scan: the collections one after another, from the stored state on. */
export class Scan {
  readonly #db: Db;
  readonly #watchdog: Watchdog;
  readonly #definition: Definition;
  readonly #resumePoint: ResumePoint;
  readonly #context: Context;
  readonly #memory: MemoryBudget;
  readonly #scan: ScanRequest;
  #state: ScanState;
  #total: number | undefined;
  #checkedAt = -Infinity;

  constructor(
    db: Db,
    watchdog: Watchdog,
    { definition, resumePoint, context, memory }: ScanOptions,
    scan: ScanRequest,
  ) {
    this.#db = db;
    this.#watchdog = watchdog;
    this.#definition = definition;
    this.#resumePoint = resumePoint;
    this.#context = context;
    this.#memory = memory;
    this.#scan = scan;
    this.#state = parseState(scan.state);
  }

  /** Throws the signal's reason on abort. */
  async *items(): AsyncGenerator<ScanItem> {
    let info = await this.#readInfo((signal) => readSourceInfo(this.#db, this.#definition.source, signal));
    await this.#ask((signal) =>
      checkPositions(info, this.#definition.id, [this.#scan.from, ...info.plan.partitioning.handled.flat()], signal),
    );
    const readers = new ScanReaders(info, this.#watchdog, this.#definition.snapshot, this.#context.notify);
    try {
      for (;;) {
        const { database = this.#db.databaseName, collection: name, uuid } = this.#state;
        const current = name === '' ? undefined : { database, name, uuid };
        const before = info.collections.filter((each) => each.database === database);
        const collection = current && before.find((each) => isSameCollection(each, current));
        if (collection) {
          if (!(yield* this.#collection(info, collection, readers))) return yield this.#gap('history-lost');
          // The stream delivers what is made in other databases meanwhile, and reports what is dropped there.
          info = await this.#readInfo((signal) => refreshSourceInfo(info, database, signal));
        }
        // A query on a dropped collection just finds nothing, so check the catalog before treating it as complete.
        const isGone = (one: CollectionId) => !info.collections.some((each) => isSameCollection(each, one));
        // A collection is not gone if a new definition has merely left it out.
        const gone = [...(current && info.selection.has(database, name) ? [current] : []), ...before].find(isGone);
        if (gone) yield this.#dropped(gone);
        const next = nextCollection(info.collections, current);
        if (!next) break;
        this.#state = stateAtStartOf(next, this.#state.rows, this.#db.databaseName);
      }
      if (await this.#isHistoryLost(info)) yield this.#gap('history-lost');
    } finally {
      await waitAtMost(CLOSE_MS, readers.close());
    }
  }

  /** Scans one collection. Returns `false` if the oplog no longer reaches the snapshot's start time. */
  async *#collection(
    info: PlannedSource,
    collection: CollectionFacts,
    readers: ScanReaders,
  ): AsyncGenerator<ScanItem, boolean> {
    const { signal } = this.#context;
    const { from, positionOf, onProgress } = this.#scan;
    const { sharded } = info.deployment;
    const shardKey = sharded ? await this.#ask((signal) => readShardKey(this.#db, collection, signal)) : [];
    const pages = new Pages(
      info,
      collection,
      shardKey,
      { definition: this.#definition, partition: this.#resumePoint.partition },
      clusterTimeOf(from),
    );
    const scanning = new AbortScope(signal);
    const collectionScan = new CollectionScan(pages, this.#state, {
      sharded,
      collated: collection.collation !== undefined,
      memory: this.#memory,
      signal: scanning.signal,
    });
    const ns = { db: collection.database, coll: collection.name };
    const context = {
      ns,
      uuid: collection.uuid,
      version: tokenOf(from),
      time: dateOf(from),
      wraps: pages.query.wraps,
      bson: info.bson,
    };
    const state = this.#state;
    const write = stateWriter(state);

    const running = readers.start(
      collectionScan,
      (member, reading) => this.#estimate(info, member, reading),
      scanning.signal,
    );
    for (const reader of running) reader.catch((error: unknown) => scanning.abort(error));
    try {
      for (;;) {
        const batch = await collectionScan.take(scanning.signal);
        if (!batch) break;
        if (performance.now() - this.#checkedAt > CHECK_HISTORY_MS && (await this.#isHistoryLost(info))) return false;
        const { direction, rows, pageEnd } = batch;
        for (let at = 0, end; at < rows.length; at = end) {
          end = endOfSlice(rows, at);
          await nextTurn();
          scanning.signal.throwIfAborted();
          yield* rowItems(context, rows.slice(at, end), (index) => {
            state.rows++;
            state[direction] = collectionScan.boundAfter(batch, at + index) ?? state[direction];
            return positionOf(write(state));
          });
          onProgress(state.rows, this.#total ?? 0);
        }
        state.rows += pageEnd?.unmatched ?? 0;
        if (pageEnd && state[direction] !== pageEnd.id) {
          state[direction] = pageEnd.id;
          yield { kind: 'changes', changes: [], position: positionOf(write(state)) };
        }
        onProgress(state.rows, this.#total ?? 0);
      }
      scanning.signal.throwIfAborted();
      return true;
    } finally {
      scanning.abort();
      await waitAtMost(CLOSE_MS, Promise.allSettled(running));
    }
  }

  /** Estimates the total number of rows, once, from the collections' counts on the server that the scan reads. */
  async #estimate(
    { collections }: SourceInfo,
    { db, readPreference, ask }: ScanMember,
    signal: AbortSignal,
  ): Promise<void> {
    if (this.#total !== undefined) return;
    const counts = await mapInBatches(collections, ({ database, name }) =>
      ask(signal, (signal) =>
        databaseOf(db, { database }).command({ count: name }, { ...READ, readPreference, signal }),
      ),
    );
    const total = counts.reduce((sum, { n }) => sum + Number(n), 0);
    this.#total = total;
    this.#scan.onProgress(this.#state.rows, total);
  }

  async #isHistoryLost({ db, selection, deployment }: SourceInfo): Promise<boolean> {
    const loss = await this.#ask((signal) => lossAt(db, selection, deployment, clusterTimeOf(this.#scan.from), signal));
    this.#checkedAt = performance.now();
    return loss !== undefined;
  }

  #dropped({ database, name }: CollectionId): GapItem {
    const gap = { ...this.#gap('dropped'), database, collection: name };
    if (this.#definition.onDrop === 'fail')
      throw collectionDropped(this.#definition.id, gap, 'or replaced during the snapshot, perhaps by resharding');
    return gap;
  }

  #gap(reason: GapItem['reason']): GapItem {
    return { kind: 'gap', reason, position: this.#scan.from };
  }

  async #readInfo(read: (signal: AbortSignal) => Promise<SourceInfo>): Promise<PlannedSource> {
    const info = await this.#ask(read);
    return { ...info, plan: planOf(this.#definition, this.#resumePoint, info) };
  }

  #ask<T>(read: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return readWithRetry(this.#watchdog, this.#context, read);
  }
}
