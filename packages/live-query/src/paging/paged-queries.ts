import { PointInTimeReads, type Capable, type Change, type QueryRequest } from '@tailrace/core';
import { Dispatcher } from '../dispatcher.js';
import type { Write } from '../result/write.js';
import type { SharedQuery } from '../shared-query.js';
import { planWrites, type Routed } from './plan-writes.js';
import { readStates } from './read-states.js';

/** Stands for every field. No query can name a field that is empty. */
const ALL = '';

/** The queries on one collection that have a `skip` or a total. */
export class PagedQueries {
  readonly dispatcher = new Dispatcher();
  /** Assumed until a fetch has said otherwise. */
  isSharded = true;
  readonly #feed: Capable;
  readonly #request: QueryRequest;
  readonly #queries = new Set<SharedQuery>();
  /** How many of the queries read each top-level field. */
  readonly #readers = new Map<string, number>();
  #lastVersion = '';

  constructor(feed: Capable, request: QueryRequest) {
    this.#feed = feed;
    this.#request = request;
  }

  add(query: SharedQuery): void {
    this.#queries.add(query);
    this.#countReader(query, 1);
  }

  delete(query: SharedQuery): void {
    if (this.#queries.delete(query)) this.#countReader(query, -1);
  }

  /** Takes every batch of the stream, one at a time, also while there is no query. */
  async route(delivered: readonly Routed[]): Promise<void> {
    const earlier = this.#lastVersion;
    // A feed may deliver a change twice, and it must be counted once.
    const batch = delivered.filter(({ write }) => write.version > earlier);
    if (batch.length === 0) return;
    const [first, last] = [batch[0]!.write, batch.at(-1)!.write];
    this.#lastVersion = last.version;
    if (this.#queries.size === 0) return;
    const writes = await this.#writesOf(batch, earlier);
    if (!writes) return this.dispatcher.dispatch([{ ...last, previous: 'unknown' }], [...this.#queries]);
    // A query that was fetched between two changes of one write may have counted a state that the write does not show.
    const spansChanges = writes.length < batch.length;
    this.dispatcher.dispatch(
      writes,
      spansChanges ? [...this.#queries].filter((query) => query.mayHaveSeen(first.version)) : [],
    );
  }

  /** Returns `undefined` if the queries must be fetched again, which is always right. */
  async #writesOf(batch: readonly Routed[], earlier: string): Promise<Write[] | undefined> {
    const reads = this.#feed.capability(PointInTimeReads)!;
    const earlierMoment = earlier && reads.momentOf({ version: earlier });
    const planned = planWrites(batch, {
      isRead: (field) => this.#readers.has(field) || this.#readers.has(ALL),
      isSharded: this.isSharded,
      continuesEarlierBatch: (change: Change) => reads.momentOf(change) === earlierMoment,
    });
    if (!planned || planned.incomplete.length === 0) return planned?.complete;
    const completed = await readStates(reads, this.#request, planned.incomplete).catch(() => undefined);
    return completed && [...planned.complete, ...completed];
  }

  #countReader({ plan }: SharedQuery, step: 1 | -1): void {
    const { fieldsRead } = plan.query;
    for (const field of fieldsRead === 'all' ? [ALL] : fieldsRead) {
      const readers = (this.#readers.get(field) ?? 0) + step;
      if (readers > 0) this.#readers.set(field, readers);
      else this.#readers.delete(field);
    }
  }
}
