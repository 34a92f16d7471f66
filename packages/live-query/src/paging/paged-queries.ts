import type { PointInTimeReads, QueryRequest } from '@tailrace/core';
import { Dispatcher } from '../dispatcher.js';
import type { Write } from '../result/write.js';
import type { SharedQuery } from '../shared-query.js';
import { LastChanges } from './last-changes.js';
import { planWrites, type Routed } from './plan-writes.js';
import { readStates } from './read-states.js';

/** Stands for every field. No query can name a field that is empty. */
const ALL = '';

/** The queries on one collection that have a `skip` or a total. */
export class PagedQueries {
  readonly dispatcher = new Dispatcher();
  /** Assumed until a fetch has said otherwise. */
  isSharded = true;
  readonly #reads: PointInTimeReads;
  readonly #lastChanges: LastChanges;
  readonly #request: QueryRequest;
  readonly #queries = new Set<SharedQuery>();
  /** How many of the queries read each top-level field. */
  readonly #readers = new Map<string, number>();
  #lastVersion = '';

  constructor(reads: PointInTimeReads, request: QueryRequest) {
    this.#reads = reads;
    this.#lastChanges = new LastChanges((change) => reads.momentOf(change));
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
    const [earlier, end] = [this.#lastVersion, delivered.at(-1)];
    // A feed may deliver a change twice, and it must be counted once.
    if (!end || end.write.version <= earlier) return;
    this.#lastVersion = end.write.version;
    if (this.#queries.size === 0) return this.#lastChanges.addUnknown(end.change);

    const batch = delivered.filter(({ write }) => write.version > earlier);
    const [first, last] = [batch[0]!.write, end.write];
    const writes = await this.#writesOf(batch);
    this.#lastChanges.add(batch);
    if (!writes) return this.dispatcher.dispatch([{ ...last, previous: 'unknown' }], [...this.#queries]);
    // A query that was fetched between two changes of one write may have counted a state that the write does not show.
    const fetchedMeanwhile = (query: SharedQuery) => query.mayHaveSeen(first.version);
    this.dispatcher.dispatch(writes, writes.length < batch.length ? [...this.#queries].filter(fetchedMeanwhile) : []);
  }

  /** Returns `undefined` if the queries must be fetched again, which is always right. */
  async #writesOf(batch: readonly Routed[]): Promise<Write[] | undefined> {
    const isRead = (field: string) => this.#readers.has(field) || this.#readers.has(ALL);
    const planned = planWrites(batch, {
      isRead,
      isSharded: this.isSharded,
      overlapsEarlierBatch: (key, change) => this.#lastChanges.mayInclude(key, change),
    });
    if (!planned || planned.incomplete.length === 0) return planned?.complete;
    const completed = await readStates(this.#reads, this.#request, planned.incomplete, isRead).catch(() => undefined);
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
