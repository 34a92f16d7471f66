// The result of one query, shared by everyone who has opened an equal query.
//
//   stale ──a fetch slot is free──▶ fetching ──the answer, then the writes that arrived meanwhile──▶ current
//     ▲────────a write that only the server can judge, too few rows left, a gap, or a poll────────────┘
//
// While the query is stale or fetching, its readers keep the last result, so they never see a partial one.

import { TailraceError, type Capable, type Collation, type Found, type Notify } from '@tailrace/core';
import {
  AbortScope,
  describeCollection,
  sleep,
  Wakeup,
  windowAccount,
  withDeadline,
  type MemoryAccount,
} from '@tailrace/core/internal';
import type { Plan } from './options.js';
import { Listeners, type View } from './reading/view.js';
import { LeadingRows, type Write } from './result/leading-rows.js';
import type { Row } from './result/row.js';
import type { Router } from './router.js';

/** Some rows beyond the limit are kept, so that a row which leaves can usually be replaced without a fetch. */
const SPARE_ROWS = { least: 10, most: 100 };
/** If more documents than this are written during one fetch, another fetch is cheaper than buffering them. */
const MOST_BUFFERED = 10_000;
/**
 * The wait between two fetches is this, or the duration of the last fetch if that is longer, but at most `pollEvery`.
 * It bounds the load from a query whose changes only the server can judge.
 */
const LEAST_WAIT_MS = 20;

/** What a query needs from the `CollectionQueries` that it belongs to. */
export interface SharedQueryDependencies {
  readonly router: Router<SharedQuery>;
  /** The queries with a fetch in flight. They get every write, because they do not know their rows yet. */
  readonly fetching: Set<SharedQuery>;
  readonly notify: Notify;
  readonly feed: Capable;
  polls(): boolean;
  /** `onBegin` is called just before the query is sent to the server. */
  fetch(
    plan: Plan,
    limit: number,
    caller: { signal: AbortSignal; notify: Notify },
    onBegin: () => void,
  ): Promise<Found & { collation: Collation | undefined }>;
}

export class SharedQuery implements View {
  /** Settles with the first result. */
  readonly ready: Promise<unknown>;
  readonly plan: Plan;
  refCount = 0;
  readonly #dependencies: SharedQueryDependencies;
  readonly #capacity: number;
  readonly #listeners = new Listeners();
  readonly #lifetime = new AbortScope();
  readonly #needed = new Wakeup();
  /** Holds the writes in `#buffer`. */
  readonly #account: MemoryAccount;
  #leading: LeadingRows | undefined;
  /** The fetched rows include every write up to this version. */
  #version = '';
  #published: readonly Row[] = [];
  #stale = false;
  #unpublished = false;
  #buffer: Map<string, Write> | undefined;
  #unroute: (() => void)[] = [];
  #end: ReturnType<View['end']>;

  constructor(plan: Plan, dependencies: SharedQueryDependencies) {
    const { limit, maxRows } = plan;
    this.plan = plan;
    this.#dependencies = dependencies;
    this.#account = windowAccount(dependencies.feed);
    this.#capacity =
      limit === undefined ? maxRows + 1 : limit + Math.min(Math.max(limit, SPARE_ROWS.least), SPARE_ROWS.most);
    const first = new AbortScope(this.#lifetime.signal);
    const what = describeQuery(plan);
    this.ready = withDeadline(what, first, dependencies.notify, (notify) => this.#fetch(first.signal, notify));
    this.ready.then(() => this.#keepCurrent()).catch((error: unknown) => this.finish({ error }));
  }

  readonly listen = this.#listeners.listen;

  rows(): readonly Row[] {
    return this.#published;
  }

  end(): ReturnType<View['end']> {
    return this.#end;
  }

  /** Applies a write, or buffers it during a fetch. Readers see its effect after `publish`. */
  accept(write: Write): void {
    if (this.#buffer) {
      const previous = this.#buffer.get(write.key);
      const isFull = this.#buffer.size >= MOST_BUFFERED || this.#account.held > this.#account.limit;
      if (isFull || (write.ambiguous && previous)) return this.refresh();
      this.#buffer.set(write.key, write);
      this.#account.add(write.bytes - (previous?.bytes ?? 0));
    } else if (!this.#stale && write.version > this.#version) {
      const effect = this.#leading!.apply(write);
      if (effect === 'unsure') this.refresh();
      this.#unpublished ||= effect === 'changed';
    }
  }

  publish(): void {
    if (!this.#unpublished || this.#stale || this.#end) return;
    const { rows, complete } = this.#leading!;
    const { limit, maxRows } = this.plan;
    if (limit === undefined && rows.length > maxRows) this.finish({ error: this.#tooLarge() });
    else if (!complete && rows.length < (limit ?? Infinity)) this.refresh();
    else this.#show(rows.slice(0, limit));
  }

  refresh(): void {
    this.#stale = true;
    this.#needed.wake();
  }

  finish(end: NonNullable<ReturnType<View['end']>>, reason: unknown = end.error): void {
    if (this.#end) return;
    this.#end = end;
    this.#lifetime.abort(reason);
    this.#removeRoutes();
    this.#listeners.emit();
  }

  async #keepCurrent(): Promise<void> {
    const { signal } = this.#lifetime;
    for (let tookMs = 0; !signal.aborted;) {
      await sleep(Math.min(this.plan.pollEveryMs, Math.max(tookMs, LEAST_WAIT_MS)), signal);
      if (!this.#stale) await this.#needed.wait(signal, this.#dependencies.polls() ? this.plan.pollEveryMs : Infinity);
      if (!signal.aborted) tookMs = await this.#fetch(signal, this.#dependencies.notify);
    }
  }

  /** Returns how long the fetch took, in milliseconds. */
  async #fetch(signal: AbortSignal, notify: Notify): Promise<number> {
    const { namespace, query, limit, maxRows } = this.plan;
    const { router, fetching } = this.#dependencies;
    const buffer = new Map<string, Write>();
    let began = 0;
    this.#stale = true;
    let found;
    try {
      found = await this.#dependencies.fetch(this.plan, this.#capacity, { signal, notify }, () => {
        [this.#stale, this.#buffer, began] = [false, buffer, performance.now()];
        fetching.add(this);
      });
    } finally {
      this.#buffer = undefined;
      this.#account.hold(0);
      fetching.delete(this);
    }
    signal.throwIfAborted();
    if (limit === undefined && found.documents.length > maxRows) throw this.#tooLarge();

    const collated = query.under(found.collation);
    const leading = new LeadingRows({ namespace, query, collated, capacity: this.#capacity }, found, this.#leading);
    this.#removeRoutes();
    [this.#leading, this.#version] = [leading, found.version];
    this.#unroute = [
      router.index(this, collated.equalities),
      leading.watchMembers((key, isMember) => router.setMember(key, this, isMember)),
    ];
    // The fetched rows are shown first, so that the result advances even if the buffered writes make every fetch stale.
    this.#show(leading.rows.slice(0, limit));
    for (const write of buffer.values()) this.accept(write);
    this.publish();
    return performance.now() - began;
  }

  #show(rows: readonly Row[]): void {
    this.#unpublished = false;
    if (rows.length === this.#published.length && rows.every((row, at) => row === this.#published[at])) return;
    this.#published = rows;
    this.#listeners.emit();
  }

  #removeRoutes(): void {
    for (const leave of this.#unroute.splice(0)) leave();
  }

  #tooLarge(): TailraceError {
    const message = `${describeQuery(this.plan)} has more than ${this.plan.maxRows} rows. Add a limit, narrow where, or raise maxRows.`;
    return new TailraceError('RESULT_TOO_LARGE', message);
  }
}

const describeQuery = ({ namespace }: Plan) =>
  `The live query on ${describeCollection(namespace.collection, namespace.database)}`;
