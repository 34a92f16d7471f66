// One query's result, for all who hold an equal query.
//
//   stale ──its turn──▶ fetching ──the answer, then the writes that came meanwhile──▶ current
//     ▲──────a write that memory cannot judge, too few rows left, a gap, a poll─────────┘
//
// While it is stale or fetching, its holders keep the last result. So they never see one that is half made.

import { TailraceError, type Collation, type Found, type Notify } from '@tailrace/core';
import { AbortScope, quote, sleep, Wakeup, withDeadline } from '@tailrace/core/internal';
import type { Plan } from './options.js';
import { Listeners, type View } from './reading/view.js';
import { LeadingRows, type Write } from './result/leading-rows.js';
import type { Row } from './result/row.js';
import type { Router } from './routing/router.js';

/** Rows beyond the limit are kept, so that most rows which leave are replaced without a query. */
const SPARE_ROWS = { least: 10, most: 100 };
/** Past this many documents written during one fetch, another fetch is cheaper than keeping them. */
const MOST_BUFFERED = 10_000;
/** Between two fetches, unless the last took longer. It bounds the load of a query that the server must judge. */
const LEAST_REST_MS = 20;

/** What a query needs of its collection. */
export interface Ground {
  readonly router: Router<SharedQuery>;
  /** Those that get every write, because they do not yet know what they hold. */
  readonly fetching: Set<SharedQuery>;
  readonly notify: Notify;
  polls(): boolean;
  /** `onBegin` is called just before the server is asked. */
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
  holders = 0;
  readonly #ground: Ground;
  readonly #capacity: number;
  readonly #listeners = new Listeners();
  readonly #life = new AbortScope();
  readonly #needed = new Wakeup();
  #leading: LeadingRows | undefined;
  /** Writes up to here are in the fetched rows. */
  #version = '';
  #published: readonly Row[] = [];
  #stale = false;
  #unpublished = false;
  #buffer: Map<string, Write> | undefined;
  #unroute: (() => void)[] = [];
  #end: ReturnType<View['end']>;

  constructor(plan: Plan, ground: Ground) {
    const { limit, maxRows } = plan;
    this.plan = plan;
    this.#ground = ground;
    this.#capacity =
      limit === undefined ? maxRows + 1 : limit + Math.min(Math.max(limit, SPARE_ROWS.least), SPARE_ROWS.most);
    const first = new AbortScope(this.#life.signal);
    const what = `The live query on ${quote(plan.collection)}`;
    this.ready = withDeadline(what, first, ground.notify, (notify) => this.#fetch(first.signal, notify));
    this.ready.then(() => this.#keepCurrent()).catch((error: unknown) => this.finish({ error }));
  }

  readonly listen = this.#listeners.listen;

  rows(): readonly Row[] {
    return this.#published;
  }

  end(): ReturnType<View['end']> {
    return this.#end;
  }

  /** It shows after `publish`. */
  accept(write: Write): void {
    if (this.#buffer) {
      const hidesAnother = write.ambiguous && this.#buffer.has(write.key);
      if (this.#buffer.size < MOST_BUFFERED && !hidesAnother) this.#buffer.set(write.key, write);
      else this.refresh();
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
    this.#life.abort(reason);
    this.#leaveRoutes();
    this.#listeners.tell();
  }

  async #keepCurrent(): Promise<void> {
    const { signal } = this.#life;
    for (let tookMs = 0; !signal.aborted;) {
      await sleep(Math.min(this.plan.pollEveryMs, Math.max(tookMs, LEAST_REST_MS)), signal);
      if (!this.#stale) await this.#needed.wait(signal, this.#ground.polls() ? this.plan.pollEveryMs : Infinity);
      if (!signal.aborted) tookMs = await this.#fetch(signal, this.#ground.notify);
    }
  }

  /** Gives how long the server took. */
  async #fetch(signal: AbortSignal, notify: Notify): Promise<number> {
    const { collection, query, limit, maxRows } = this.plan;
    const { router, fetching } = this.#ground;
    const buffer = new Map<string, Write>();
    let began = 0;
    this.#stale = true;
    let found;
    try {
      found = await this.#ground.fetch(this.plan, this.#capacity, { signal, notify }, () => {
        [this.#stale, this.#buffer, began] = [false, buffer, performance.now()];
        fetching.add(this);
      });
    } finally {
      this.#buffer = undefined;
      fetching.delete(this);
    }
    signal.throwIfAborted();
    if (limit === undefined && found.documents.length > maxRows) throw this.#tooLarge();

    const collated = query.under(found.collation);
    const leading = new LeadingRows({ collection, query, collated, capacity: this.#capacity }, found, this.#leading);
    this.#leaveRoutes();
    [this.#leading, this.#version] = [leading, found.version];
    this.#unroute = [
      router.index(this, collated.equalities),
      leading.watchMembers((key, holds) => router.setHolder(key, this, holds)),
    ];
    // Shown first, so that the result moves on even if each fetch is at once made stale.
    this.#show(leading.rows.slice(0, limit));
    for (const write of buffer.values()) this.accept(write);
    this.publish();
    return performance.now() - began;
  }

  #show(rows: readonly Row[]): void {
    this.#unpublished = false;
    if (rows.length === this.#published.length && rows.every((row, at) => row === this.#published[at])) return;
    this.#published = rows;
    this.#listeners.tell();
  }

  #leaveRoutes(): void {
    for (const leave of this.#unroute.splice(0)) leave();
  }

  #tooLarge(): TailraceError {
    const { collection, maxRows } = this.plan;
    const message = `The live query on ${quote(collection)} has more than ${maxRows} rows. Add a limit, narrow where, or raise maxRows.`;
    return new TailraceError('RESULT_TOO_LARGE', message);
  }
}
