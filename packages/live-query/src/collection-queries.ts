import {
  Codec,
  PointInTimeReads,
  type Capable,
  type Change,
  type Notify,
  type Queries,
  type TailraceError,
} from '@tailrace/core';
import { abortable, AbortScope, closedError, onAbort, type Supervisor } from '@tailrace/core/internal';
import { CollectionStream } from './collection-stream.js';
import { Dispatcher } from './dispatcher.js';
import { fetchRows } from './fetch-rows.js';
import type { LiveQueryWithTotal } from './live-query.js';
import type { Plan } from './options.js';
import { PagedQueries } from './paging/paged-queries.js';
import { PollStatus } from './poll-status.js';
import { handleOf } from './reading/handle.js';
import { isAmbiguousKey, nameOf, rowKey, type Namespace } from './result/row.js';
import { Semaphore } from './semaphore.js';
import { SharedQuery, type SharedQueryDependencies } from './shared-query.js';

/** After a gap every query fetches again, and together they must not take the whole connection pool. */
const FETCHES_AT_ONCE = 8;

/**
 * All live queries on one collection, with their change stream. It is made for the first query, and ends with the last.
 */
export class CollectionQueries {
  readonly #notify: Notify;
  readonly #feed: Capable;
  readonly #unpaged = new Dispatcher();
  /** Absent if the feed cannot read earlier states. It then has no paged query. */
  readonly #paged: PagedQueries | undefined;
  readonly #supervisor: Supervisor;
  readonly #source: Queries;
  readonly #pollStatus: PollStatus;
  readonly #namespace: Namespace;
  readonly #stream: CollectionStream;
  readonly #queries = new Map<string, SharedQuery>();
  readonly #fetchSlots = new Semaphore(FETCHES_AT_ONCE);
  readonly #lifetime = new AbortScope();
  readonly #opened: Promise<void>;
  readonly #streamEnded: Promise<void>;
  #settings: ReturnType<Queries['settings']> | undefined;
  /** The collection did not exist when its settings were read. */
  #collectionMissing = false;
  /** Counts the batches of changes, to tell whether one arrived while the settings were being read. */
  #batchCount = 0;
  #polls = false;

  constructor(supervisor: Supervisor, feed: Capable, source: Queries, id: string, namespace: Namespace) {
    this.#supervisor = supervisor;
    this.#feed = feed;
    this.#source = source;
    this.#pollStatus = new PollStatus(id);
    this.#namespace = namespace;
    this.#notify = (notice) => supervisor.publish({ ...notice, id });
    const reads = feed.capability(PointInTimeReads);
    this.#paged = reads && new PagedQueries(reads, { ...namespace, signal: this.ended, notify: this.#notify });
    this.#stream = new CollectionStream(supervisor, id, namespace, {
      onChanges: (changes) => this.#route(changes),
      onStale: () => this.#refreshAll(),
    });
    let open!: () => void;
    this.#opened = new Promise((resolve) => (open = resolve));
    const onOpen = () => {
      open();
      this.#refreshAll();
    };
    this.#streamEnded = this.#stream.run(onOpen).then(
      (error) => (error?.code === 'UNSUPPORTED_SOURCE' ? this.#poll(error, onOpen) : this.#end(error)),
      (error: unknown) => this.#end(error),
    );
    onAbort(
      this.ended,
      onAbort(supervisor.lifetime, () => this.#end(undefined)),
    );
  }

  get ended(): AbortSignal {
    return this.#lifetime.signal;
  }

  async open(plan: Plan): Promise<LiveQueryWithTotal> {
    const known = this.#queries.get(plan.identity);
    const shared = known && !known.end() ? known : this.#add(plan);
    shared.refCount++;
    try {
      await shared.ready;
    } catch (error) {
      await this.#release(shared);
      throw error;
    }
    return handleOf(shared, true, () => this.#release(shared));
  }

  readonly #fetch: SharedQueryDependencies['fetch'] = async (plan, extent, { signal, notify }, onBegin) => {
    await abortable(this.#opened, signal);
    return this.#fetchSlots.run(async () => {
      signal.throwIfAborted();
      const asked = { ...extent, ...onBegin(), after: this.#stream.position, polls: this.#polls };
      // A poll applies no change in memory, so it needs no collation.
      const settings = this.#polls ? undefined : await abortable(this.#readSettings(), signal);
      const found = await this.#pollStatus.watch(notify, (notify) =>
        fetchRows(this.#source, { ...this.#namespace, signal, notify }, plan, asked),
      );
      if (plan.isPaged) this.#paged!.isSharded = found.isSharded!;
      return { ...found, collation: settings?.collation };
    });
  };

  #add(plan: Plan): SharedQuery {
    const { router, fetching } = plan.isPaged ? this.#paged!.dispatcher : this.#unpaged;
    const dependencies = { notify: this.#notify, feed: this.#feed, polls: () => this.#polls, fetch: this.#fetch };
    const shared = new SharedQuery(plan, { router, fetching, ...dependencies });
    if (plan.isPaged) this.#paged!.add(shared);
    this.#queries.set(plan.identity, shared);
    // A query that has failed needs no stream, so it is removed even if its users never close it.
    shared.listen(() => shared.end() && this.#drop(shared));
    return shared;
  }

  async #release(shared: SharedQuery): Promise<void> {
    if (--shared.refCount === 0) shared.finish({});
    if (this.ended.aborted) await this.#streamEnded;
  }

  #drop(shared: SharedQuery): void {
    this.#paged?.delete(shared);
    if (this.#queries.get(shared.plan.identity) === shared) this.#queries.delete(shared.plan.identity);
    if (this.#queries.size === 0) this.#end(undefined);
  }

  #readSettings(): ReturnType<Queries['settings']> {
    if (this.#settings) return this.#settings;
    const batchCount = this.#batchCount;
    const reading = this.#source.settings({ ...this.#namespace, signal: this.ended, notify: this.#notify });
    reading.then(
      (settings) => {
        this.#collectionMissing ||= settings === undefined;
        if (this.#collectionMissing && this.#batchCount > batchCount) this.#refreshAll();
      },
      () => (this.#settings = undefined),
    );
    return (this.#settings = reading);
  }

  async #route(changes: readonly Change[]): Promise<void> {
    this.#batchCount++;
    // The collection has just been created, and may have a collation that the queries must now use.
    if (this.#collectionMissing) this.#refreshAll();
    const codec = this.#feed.capability(Codec);
    const name = nameOf(this.#namespace);
    const batch = changes.map((change) => {
      const { id, documentKey, document, type, version } = change;
      const key = rowKey(name, id, () => this.#source.exactKey?.(change));
      const mayHaveMoved = type === 'delete' && Object.keys(documentKey).length > 1;
      const ambiguous = mayHaveMoved || isAmbiguousKey(key, id);
      return { change, write: { key, version, document, bytes: codec?.size(change) ?? 0, ambiguous } };
    });
    this.#unpaged.dispatch(batch.map(({ write }) => write));
    await this.#paged?.route(batch);
  }

  #refreshAll(): void {
    this.#settings = undefined;
    this.#collectionMissing = false;
    for (const query of this.#queries.values()) query.refresh();
  }

  #poll(error: TailraceError, onOpen: () => void): void {
    this.#polls = true;
    onAbort(this.ended, this.#supervisor.report(this.#pollStatus.status));
    this.#notify({ type: 'polling', ...this.#namespace, error });
    onOpen();
  }

  #end(error: unknown): void {
    if (this.ended.aborted) return;
    this.#lifetime.abort();
    this.#stream.close();
    for (const query of this.#queries.values())
      query.finish(error === undefined ? {} : { error }, error ?? closedError());
  }
}
