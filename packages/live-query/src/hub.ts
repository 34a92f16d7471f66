import type { Change, Notify, Queries, TailraceError } from '@tailrace/core';
import { abortable, AbortScope, closedError, onAbort, type Supervisor } from '@tailrace/core/internal';
import { CollectionStream } from './collection-stream.js';
import type { LiveQuery } from './live-query.js';
import type { Plan } from './options.js';
import { PollStatus } from './poll-status.js';
import { handleOf } from './reading/handle.js';
import { isVague, rowKey } from './result/row.js';
import { Router } from './routing/router.js';
import { Turnstile } from './routing/turnstile.js';
import { SharedQuery, type Ground } from './shared-query.js';

/** After a gap every query is fetched again, which must not take the whole pool. */
const FETCHES_AT_ONCE = 8;

/** The live queries on one collection. It lasts from the first of them to the last. */
export class Hub implements Ground {
  readonly router = new Router<SharedQuery>();
  readonly fetching = new Set<SharedQuery>();
  readonly notify: Notify;
  readonly #supervisor: Supervisor;
  readonly #source: Queries;
  readonly #pollStatus: PollStatus;
  readonly #collection: string;
  readonly #stream: CollectionStream;
  readonly #queries = new Map<string, SharedQuery>();
  readonly #turnstile = new Turnstile(FETCHES_AT_ONCE);
  readonly #life = new AbortScope();
  readonly #opened: Promise<void>;
  readonly #streamEnded: Promise<void>;
  #settings: ReturnType<Queries['settings']> | undefined;
  #missing = false;
  #routed = 0;
  #polls = false;

  constructor(supervisor: Supervisor, source: Queries, id: string, collection: string) {
    this.#supervisor = supervisor;
    this.#source = source;
    this.#pollStatus = new PollStatus(id);
    this.#collection = collection;
    this.notify = (notice) => supervisor.publish({ ...notice, id });
    this.#stream = new CollectionStream(supervisor, id, collection, {
      onChanges: (changes) => this.#route(changes),
      onDoubt: () => this.#doubt(),
    });
    let open!: () => void;
    this.#opened = new Promise((resolve) => (open = resolve));
    const onOpen = () => {
      open();
      this.#doubt();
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
    return this.#life.signal;
  }

  async open(plan: Plan): Promise<LiveQuery> {
    const known = this.#queries.get(plan.identity);
    const shared = known && !known.end() ? known : this.#add(plan);
    shared.holders++;
    try {
      await shared.ready;
    } catch (error) {
      await this.#release(shared);
      throw error;
    }
    return handleOf(shared, true, () => this.#release(shared));
  }

  polls(): boolean {
    return this.#polls;
  }

  readonly fetch: Ground['fetch'] = async ({ query }, limit, { signal, notify }, onBegin) => {
    const collection = this.#collection;
    await abortable(this.#opened, signal);
    return this.#turnstile.pass(async () => {
      signal.throwIfAborted();
      onBegin();
      const after = this.#stream.position;
      // A poll applies no change in memory, so it needs no collation.
      const settings = this.#polls ? undefined : await abortable(this.#readSettings(), signal);
      const found = await this.#pollStatus.watch(notify, (notify) =>
        this.#source.find({ collection, signal, notify }, { ...query.find, limit, after }),
      );
      return { ...found, collation: settings?.collation };
    });
  };

  #add(plan: Plan): SharedQuery {
    const shared = new SharedQuery(plan, this);
    this.#queries.set(plan.identity, shared);
    // One that fails needs no stream, whether or not its holders close it.
    shared.listen(() => shared.end() && this.#drop(shared));
    return shared;
  }

  async #release(shared: SharedQuery): Promise<void> {
    if (--shared.holders === 0) shared.finish({});
    if (this.ended.aborted) await this.#streamEnded;
  }

  #drop(shared: SharedQuery): void {
    if (this.#queries.get(shared.plan.identity) === shared) this.#queries.delete(shared.plan.identity);
    if (this.#queries.size === 0) this.#end(undefined);
  }

  #readSettings(): ReturnType<Queries['settings']> {
    if (this.#settings) return this.#settings;
    const routed = this.#routed;
    const reading = this.#source.settings({ collection: this.#collection, signal: this.ended, notify: this.notify });
    reading.then(
      (settings) => {
        this.#missing ||= settings === undefined;
        if (this.#missing && this.#routed > routed) this.#doubt();
      },
      () => (this.#settings = undefined),
    );
    return (this.#settings = reading);
  }

  #route(changes: readonly Change[]): void {
    this.#routed++;
    // A collection that has just been made may have a collation.
    if (this.#missing) return this.#doubt();
    const touched = new Set<SharedQuery>();
    for (const change of changes) {
      const { id, documentKey, document, type, version } = change;
      const key = rowKey(this.#collection, id, () => this.#source.exactKey?.(change));
      const mayHaveMoved = type === 'delete' && Object.keys(documentKey).length > 1;
      const write = { key, version, document, ambiguous: mayHaveMoved || isVague(key, id) };
      for (const query of this.fetching) query.accept(write);
      for (const query of this.router.concerned(key, document)) {
        if (!this.fetching.has(query)) query.accept(write);
        touched.add(query);
      }
    }
    for (const query of touched) if (!this.fetching.has(query)) query.publish();
  }

  #doubt(): void {
    this.#settings = undefined;
    this.#missing = false;
    for (const query of this.#queries.values()) query.refresh();
  }

  #poll(error: TailraceError, onOpen: () => void): void {
    this.#polls = true;
    onAbort(this.ended, this.#supervisor.report(this.#pollStatus.status));
    this.notify({ type: 'polling', collection: this.#collection, error });
    onOpen();
  }

  #end(error: unknown): void {
    if (this.ended.aborted) return;
    this.#life.abort();
    this.#stream.close();
    for (const query of this.#queries.values())
      query.finish(error === undefined ? {} : { error }, error ?? closedError());
  }
}
