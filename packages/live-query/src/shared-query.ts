// The result of one query, shared by everyone who has opened an equal query.
//
//   stale ──a fetch slot is free──▶ fetching ──the answer, then the writes that arrived meanwhile──▶ current
//     ▲────────a write that only the server can judge, too few rows left, a gap, or a poll────────────┘
//
// While the query is stale or fetching, its readers keep the last result, so they never see a partial one.
// A total is kept across fetches of the rows for as long as it is certain, since counting reads every match.

import { TailraceError, type Capable, type Collation, type Found, type FoundPage, type Notify } from '@tailrace/core';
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
import { Listeners, type Shown, type View } from './reading/view.js';
import { extentOf, type Extent } from './result/extent.js';
import { RowWindow } from './result/row-window.js';
import type { Row } from './result/row.js';
import { Total } from './result/total.js';
import type { Write } from './result/write.js';
import type { Router } from './router.js';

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
  /** `onBegin` is called just before the query is sent to the server. It says what else to ask for. */
  fetch(
    plan: Plan,
    extent: Extent,
    caller: { signal: AbortSignal; notify: Notify },
    onBegin: () => { readonly counts: boolean },
  ): Promise<Found & Partial<FoundPage> & { collation: Collation | undefined }>;
}

export class SharedQuery implements View {
  /** Settles with the first result. */
  readonly ready: Promise<unknown>;
  readonly plan: Plan;
  refCount = 0;
  readonly #dependencies: SharedQueryDependencies;
  readonly #listeners = new Listeners();
  readonly #lifetime = new AbortScope();
  readonly #needed = new Wakeup();
  /** Holds the writes in `#buffer`. */
  readonly #account: MemoryAccount;
  #window: RowWindow | undefined;
  /** Absent while the matches must be counted, or are being counted. */
  #total: Total | undefined;
  #shown: Shown = { rows: [], total: undefined };
  #stale = false;
  /** Counts the calls of `refresh`, to tell whether writes may have been missed during a fetch. */
  #refreshes = 0;
  #unpublished = false;
  #buffer: Map<string, Write> | undefined;
  #unroute: (() => void)[] = [];
  #end: ReturnType<View['end']>;

  constructor(plan: Plan, dependencies: SharedQueryDependencies) {
    this.plan = plan;
    this.#dependencies = dependencies;
    this.#account = windowAccount(dependencies.feed);
    const first = new AbortScope(this.#lifetime.signal);
    const what = describeQuery(plan);
    this.ready = withDeadline(what, first, dependencies.notify, (notify) => this.#fetch(first.signal, notify));
    this.ready.then(() => this.#keepCurrent()).catch((error: unknown) => this.finish({ error }));
  }

  readonly listen = this.#listeners.listen;

  rows(): readonly Row[] {
    return this.#shown.rows;
  }

  total(): number | undefined {
    return this.#shown.total;
  }

  /** Whether the last fetch may have seen the write with this version. */
  mayHaveSeen(version: string): boolean {
    return this.#window !== undefined && version <= this.#window.baseline.latestVersion;
  }

  end(): ReturnType<View['end']> {
    return this.#end;
  }

  /** Applies a write, or buffers it during a fetch. Readers see its effect after `publish`. */
  accept(write: Write): void {
    this.#count(write);
    if (!this.#buffer) return this.#place(write);
    // Only the last write of a document matters, unless each says what it has replaced.
    const slot = write.previous ? write.version : write.key;
    const earlier = this.#buffer.get(slot);
    const isFull = this.#buffer.size >= MOST_BUFFERED || this.#account.held > this.#account.limit;
    if (isFull || (write.ambiguous && earlier)) return this.refresh();
    this.#buffer.set(slot, write);
    this.#account.add(write.bytes - (earlier?.bytes ?? 0));
  }

  publish(): void {
    if (!this.#unpublished || this.#stale || this.#end) return;
    const { rows, isWhole } = this.#window!.page();
    if (rows.length > this.plan.maxRows) this.finish({ error: this.#tooLarge() });
    else if (isWhole) this.#show(rows, this.#total?.value);
    else this.#refreshRows();
  }

  /** Fetches the rows again, and counts the matches again. */
  refresh(): void {
    this.#total = undefined;
    this.#refreshes++;
    this.#refreshRows();
  }

  finish(end: NonNullable<ReturnType<View['end']>>, reason: unknown = end.error): void {
    if (this.#end) return;
    this.#end = end;
    this.#lifetime.abort(reason);
    this.#removeRoutes();
    this.#listeners.emit();
  }

  #refreshRows(): void {
    this.#stale = true;
    this.#needed.wake();
  }

  #count(write: Write): void {
    const effect = this.#total?.apply(write);
    if (effect === 'unsure') this.refresh();
    this.#unpublished ||= effect === 'changed';
  }

  #place(write: Write): void {
    const effect = this.#stale ? 'none' : this.#window?.apply(write);
    if (effect === 'unsure') this.#refreshRows();
    this.#unpublished ||= effect === 'changed';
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
    const { plan } = this;
    const { fetching } = this.#dependencies;
    const extent = extentOf(plan);
    const buffer = new Map<string, Write>();
    let [began, refreshes] = [0, 0];
    this.#stale = true;
    let found;
    try {
      found = await this.#dependencies.fetch(plan, extent, { signal, notify }, () => {
        began = performance.now();
        refreshes = this.#refreshes;
        this.#stale = false;
        this.#buffer = buffer;
        fetching.add(this);
        return { counts: plan.hasTotal && (!this.#total || this.#dependencies.polls()) };
      });
    } finally {
      this.#buffer = undefined;
      this.#account.hold(0);
      fetching.delete(this);
    }
    signal.throwIfAborted();

    const { version, latestVersion = version, total } = found;
    const baseline = { collated: plan.query.under(found.collation), version, latestVersion };
    const window = new RowWindow({ plan, ...extent, ...baseline }, found, this.#window);
    const { rows } = window.page();
    if (rows.length > plan.maxRows) throw this.#tooLarge();
    this.#useWindow(window);
    const isNewTotal = total !== undefined && refreshes === this.#refreshes;
    if (isNewTotal) this.#total = new Total(total, baseline);
    // The fetched rows are shown first, so that the result advances even if the buffered writes make every fetch stale.
    this.#show(rows, total ?? this.#total?.value ?? this.#shown.total);
    for (const write of buffer.values()) {
      if (isNewTotal) this.#count(write);
      this.#place(write);
    }
    this.publish();
    return performance.now() - began;
  }

  #useWindow(window: RowWindow): void {
    const { router } = this.#dependencies;
    this.#removeRoutes();
    this.#window = window;
    this.#unroute = [
      router.index(this, window.baseline.collated.equalities),
      window.watchMembers((key, isMember) => router.setMember(key, this, isMember)),
    ];
  }

  #show(rows: readonly Row[], total: number | undefined): void {
    const shown = this.#shown;
    const hasSameRows = rows.length === shown.rows.length && rows.every((row, at) => row === shown.rows[at]);
    this.#unpublished = false;
    if (hasSameRows && total === shown.total) return;
    this.#shown = { rows: hasSameRows ? shown.rows : rows, total };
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
