import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ChangesItem, FeedRequest, GapItem, ScanRequest, Snapshots, UndecodableItem } from '@tailrace/core';
import { AbortScope, settled } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { keyAfter, timeOfKey } from '../position/key.js';
import { dateOf, keyOf } from '../position/position.js';
import { readShardKey, type CollectionFacts } from '../server/catalog.js';
import { collectionDropped } from '../server/failure.js';
import { patiently } from '../server/patiently.js';
import { lossAt, readNow } from '../server/probe.js';
import { READ } from '../server/read-options.js';
import { checkPosition, survey, type Survey } from '../stream/survey.js';
import type { Watchdog } from '../watchdog/watchdog.js';
import { Ends } from './ends.js';
import { Pages } from './pages.js';
import { rowItems } from './rows.js';
import { parseState, stateAtStartOf, stateWriter, type ScanState } from './scan-state.js';
import type { Seat } from './seat.js';
import { Walk } from './walk.js';

type ScanItem = ChangesItem | GapItem | UndecodableItem;

/** Between slices the event loop turns, so that the next page is asked for while this one is decoded. */
const SLICE = 250;
/** A scan that the oplog has outrun should not go on for hours. */
const CHECK_HISTORY_MS = 30_000;
const CLOSE_MS = 1000;

const inOrder = ({ collections }: Survey) => collections.toSorted((a, b) => (a.name < b.name ? -1 : 1));

/**
 * T0 is the majority's commit point. Opening a stream and then scanning would lose writes: that stream starts after the
 * last applied write, and a majority read sees only the commit point.
 */
export async function beginScan(db: Db, request: FeedRequest): ReturnType<Snapshots['begin']> {
  const found = await survey(db, request);
  const { deployment, selection } = found;
  const version = keyAfter(deployment.commitPoint ?? (await readNow(db, selection, deployment, request.signal)));
  const state = stateAtStartOf(inOrder(found)[0], 0);
  return { from: deployment.prefix + version, state: stateWriter(state)(state), version };
}

/** One run of a scan: the collections in the order of their names, from the stored state on. */
export class Scan {
  readonly #db: Db;
  readonly #watchdog: Watchdog;
  readonly #request: FeedRequest;
  readonly #scan: ScanRequest;
  #state: ScanState;
  #total: number | undefined;
  #checkedAt = -Infinity;

  constructor(db: Db, watchdog: Watchdog, request: FeedRequest, scan: ScanRequest) {
    this.#db = db;
    this.#watchdog = watchdog;
    this.#request = request;
    this.#scan = scan;
    this.#state = parseState(scan.state);
  }

  /** Throws the signal's reason on abort. */
  async *items(): AsyncGenerator<ScanItem> {
    let found = await this.#survey();
    await this.#ask((signal) => checkPosition(found, this.#request.id, this.#scan.from, signal));
    const ends = new Ends(found, this.#watchdog, this.#request);
    try {
      for (;;) {
        const { collection: name, uuid } = this.#state;
        const before = found.collections;
        const collection = before.find((each) => each.name === name && each.uuid === uuid);
        if (collection) {
          if (!(yield* this.#collection(found, collection, ends))) return yield this.#gap('history-lost');
          found = await this.#survey();
        }
        // To a query, a collection that has gone only looks empty. The scan must not pass for complete.
        const isGone = (one: { name: string; uuid: string }) =>
          !found.collections.some((each) => each.name === one.name && each.uuid === one.uuid);
        const gone = [...(name === '' ? [] : [{ name, uuid }]), ...before].find(isGone);
        if (gone) yield this.#dropped(gone.name);
        // Resharding replaces a collection too, and the stream will not bring its documents.
        const next = inOrder(found).find((each) => each.name > name || (each.name === name && each.uuid !== uuid));
        if (!next) break;
        this.#state = stateAtStartOf(next, this.#state.rows);
      }
      if (await this.#isOutrun(found)) yield this.#gap('history-lost');
    } finally {
      using patience = new AbortScope().abortAfter(CLOSE_MS);
      await settled(ends.close(), patience.signal);
    }
  }

  /** Returns `false` if the oplog has outrun the scan. */
  async *#collection(found: Survey, collection: CollectionFacts, ends: Ends): AsyncGenerator<ScanItem, boolean> {
    const { signal } = this.#request;
    const { from, positionOf, onProgress } = this.#scan;
    const { sharded } = found.deployment;
    const shardKey = sharded ? await this.#ask((signal) => readShardKey(this.#db, collection.name, signal)) : [];
    const pages = new Pages(found, collection, shardKey, this.#request, timeOfKey(keyOf(from)));
    const walk = new Walk(pages, this.#state, { sharded, collated: collection.collation !== undefined });
    const ns = { db: this.#db.databaseName, coll: collection.name };
    const context = {
      ns,
      uuid: collection.uuid,
      version: keyOf(from),
      time: dateOf(from),
      wraps: pages.query.wraps,
      bson: found.bson,
    };
    const state = this.#state;
    const write = stateWriter(state);

    const walking = new AbortScope(signal);
    const drivers = ends.drive(walk, (seat, reading) => this.#estimate(found, seat, reading), walking.signal);
    for (const driver of drivers) driver.catch((error: unknown) => walking.abort(error));
    try {
      for (;;) {
        const batch = await walk.take(walking.signal);
        if (!batch) break;
        if (performance.now() - this.#checkedAt > CHECK_HISTORY_MS && (await this.#isOutrun(found))) return false;
        const { direction, rows, pageEnd } = batch;
        for (let at = 0; at < rows.length; at += SLICE) {
          await nextTurn();
          walking.signal.throwIfAborted();
          yield* rowItems(context, rows.copy(at, SLICE), (index) => {
            state.rows++;
            state[direction] = walk.markOf(batch, at + index) ?? state[direction];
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
      walking.signal.throwIfAborted();
      return true;
    } finally {
      walking.abort();
      using patience = new AbortScope().abortAfter(CLOSE_MS);
      await settled(Promise.allSettled(drivers), patience.signal);
    }
  }

  /** From the collections' own counts, read where the scan reads. */
  async #estimate({ collections }: Survey, { db, readPreference, ask }: Seat, signal: AbortSignal): Promise<void> {
    if (this.#total !== undefined) return;
    let total = 0;
    for (const { name } of collections) {
      total += Number(
        (await ask(signal, (signal) => db.command({ count: name }, { ...READ, readPreference, signal }))).n,
      );
    }
    this.#total = total;
    this.#scan.onProgress(this.#state.rows, total);
  }

  async #isOutrun({ db, selection, deployment }: Survey): Promise<boolean> {
    const loss = await this.#ask((signal) =>
      lossAt(db, selection, deployment, timeOfKey(keyOf(this.#scan.from)), signal),
    );
    this.#checkedAt = performance.now();
    return loss !== undefined;
  }

  #dropped(collection: string): GapItem {
    const gap = { ...this.#gap('dropped'), collection };
    if (this.#request.onDrop === 'fail')
      throw collectionDropped(this.#request.id, gap, 'or replaced during the snapshot, perhaps by resharding');
    return gap;
  }

  #gap(reason: GapItem['reason']): GapItem {
    return { kind: 'gap', reason, position: this.#scan.from };
  }

  #survey(): Promise<Survey> {
    return this.#ask((signal) => survey(this.#db, { ...this.#request, signal }));
  }

  #ask<T>(read: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return patiently(this.#watchdog, this.#request, read);
  }
}
