// Finds what a page reader needs before its first page: the collections, their sizes, and the server to read from. It
// works in the background, and again after a gap or after the loss of a secondary.

import type { Backfill, Context, Definition, NoPage, Notify, Partition } from '@tailrace/core';
import { AbortScope, mapInBatches, messageOf, onAbort, sleep } from '@tailrace/core/internal';
import { describeSecondary } from '../scan/member-preference.js';
import { memberSelectorOf, type MemberConnection, type MemberSelector } from '../scan/scan-member.js';
import { readShardKey, type CollectionFacts } from '../server/catalog.js';
import { checkIdsArePlain, decrypts } from '../server/encryption.js';
import { READ } from '../server/read-options.js';
import { readWithRetry } from '../server/retry.js';
import { readSourceInfo, type SourceInfo } from '../server/source-info.js';
import { databaseOf } from '../server/target.js';
import type { FeedCursors } from '../sharing/feed-cursors.js';
import { isSilence } from '../watchdog/watchdog.js';
import { CollectionPages } from './collection-pages.js';
import { narrowingOf, sourceToList } from './narrowing.js';

const SELECT_AGAIN_MS = 1000;

export interface Setup {
  readonly info: SourceInfo;
  readonly collections: readonly CollectionFacts[];
  /** An estimate of the documents that the scan will pass. */
  readonly total: number;
  readonly member: MemberConnection;
  /** Makes one attempt at a read of that member, under the watchdog. */
  ask<T>(signal: AbortSignal, read: (signal: AbortSignal) => Promise<T>): Promise<T>;
  pagesOf(collection: CollectionFacts, signal: AbortSignal): Promise<CollectionPages>;
}

export interface WhatToRead {
  readonly definition: Definition;
  readonly partition: Partition;
  /** It is `undefined` for a snapshot. */
  readonly backfill: Backfill | undefined;
}

interface Attempt {
  readonly scope: AbortScope;
  ready?: Promise<unknown>;
  outcome?: { readonly setup: Setup } | { readonly error: unknown };
  reason?: string;
}

export class PageSetup {
  readonly #cursors: FeedCursors;
  readonly #what: WhatToRead;
  readonly #signal: AbortSignal;
  /** It lasts across attempts, since it remembers which members have failed. */
  #selectMember: MemberSelector | undefined;
  #attempt: Attempt | undefined;
  #silences = 0;

  constructor(cursors: FeedCursors, what: WhatToRead, { signal }: Context) {
    this.#cursors = cursors;
    this.#what = what;
    this.#signal = signal;
  }

  /** Begins the work if it has not begun. Throws if it has failed for good. */
  current(): Setup | NoPage {
    const { outcome, reason, ready } = (this.#attempt ??= this.#begin());
    if (!outcome) return { kind: 'none', reason, ready };
    if ('setup' in outcome) return outcome.setup;
    throw outcome.error;
  }

  discard(): void {
    this.#attempt?.scope.abort();
    this.#attempt = undefined;
  }

  #begin(): Attempt {
    const attempt: Attempt = { scope: new AbortScope(this.#signal) };
    attempt.ready = this.#prepare(attempt).then(
      (setup) => (attempt.outcome = { setup }),
      (error: unknown) => (attempt.outcome = { error }),
    );
    return attempt;
  }

  async #prepare(attempt: Attempt): Promise<Setup> {
    const { db, watchdog } = this.#cursors;
    const { definition, partition, backfill = { only: {} } } = this.#what;
    const { signal } = attempt.scope;
    const notify: Notify = (notice) => {
      if (notice.type === 'source-retrying')
        attempt.reason = `The next page waits for MongoDB: ${messageOf(notice.error)}`;
    };
    const retry = <T>(read: (signal: AbortSignal) => Promise<T>) => readWithRetry(watchdog, { signal, notify }, read);

    const source = sourceToList(definition.source, backfill.only, db.databaseName);
    const info = await retry((signal) => readSourceInfo(db, source, signal));
    const narrow = narrowingOf(backfill, db.databaseName, info.bson);
    const collections = info.collections.filter((each) => narrow(each));
    const counts = await mapInBatches(collections, async (collection) => {
      const count = (signal: AbortSignal) =>
        databaseOf(db, collection).command({ count: collection.name }, { ...READ, signal });
      return narrow(collection)!.ids?.length ?? Number((await retry(count)).n);
    });

    this.#selectMember ??= memberSelectorOf(db, info.deployment, definition.snapshot.readFrom);
    let member;
    while ('reason' in (member = await retry(this.#selectMember))) {
      attempt.reason = `The next page waits for a ${describeSecondary(db.readPreference)}: ${member.reason}`;
      await sleep(SELECT_AGAIN_MS, signal);
    }
    const selected = member;
    onAbort(signal, () => this.#cursors.closing(selected.release()));

    let pages: CollectionPages | undefined;
    return {
      info,
      collections,
      total: counts.reduce((sum, count) => sum + count, 0),
      member: selected,
      ask: (signal, read) => this.#ask(selected, signal, read),
      async pagesOf(collection, signal) {
        if (pages?.collection === collection) return pages;
        if (decrypts(db)) await checkIdsArePlain(databaseOf(db, collection), collection.name, signal);
        const shardKey = info.deployment.sharded ? await readShardKey(db, collection, signal) : [];
        const query = { definition, partition, narrowing: narrow(collection)!, shardKey };
        return (pages = new CollectionPages(info, collection, query));
      },
    };
  }

  /** A direct connection notices the loss of its own member, so its reads are not aborted when the primary changes. */
  async #ask<T>({ host, lost }: MemberConnection, signal: AbortSignal, read: (signal: AbortSignal) => Promise<T>) {
    using reading = lost && new AbortScope(signal, lost);
    try {
      const result = await this.#cursors.watchdog[host ? 'within' : 'ask'](
        reading?.signal ?? signal,
        read,
        this.#silences,
      );
      this.#silences = 0;
      return result;
    } catch (error) {
      if (isSilence(error)) this.#silences++;
      throw error;
    }
  }
}
