import { AbortScope, elementsOf, subdocument, Wakeup, type Element } from '@tailrace/core/internal';
import { timeOfToken, type Time, type Token } from '../position/token.js';
import { reserveForDatabases } from '../server/pool-guard.js';
import { streamsOf } from '../server/selection.js';
import type { SourceInfo } from '../server/source-info.js';
import { SLICE, type Entry, type ServerCursor } from './server-cursor.js';
import { TokenMerge } from './token-merge.js';

type Open = (info: SourceInfo, from: Time) => ServerCursor;

interface Child {
  readonly info: SourceInfo;
  cursor: ServerCursor;
  /** The cursor's `replies` at the end of the last round. */
  replies: number;
}

/**
 * Stands in for a cursor on the deployment, for a user who may not have one. It has a server cursor for each database,
 * and merges their events in commit order.
 *
 * An event waits until every other cursor has shown that it has no earlier one, which an idle cursor does with its
 * next empty reply.
 */
export class MergedCursor implements ServerCursor {
  readonly #open: Open;
  readonly #children: readonly Child[];
  readonly #merge: TokenMerge<Buffer>;
  readonly #scope = new AbortScope();
  readonly #added = new Wakeup();
  readonly #taken = new Wakeup();
  readonly #replaced = new Set<Promise<void>>();
  #rounds = 0;
  #end: { error?: unknown } | undefined;
  #closing: Promise<void> | undefined;

  constructor(info: SourceInfo, from: Time, open: Open) {
    const streams = streamsOf(info.selection).map((selection) => ({ ...info, selection }));
    this.#open = open;
    this.#merge = new TokenMerge(streams.length, from, info.deployment);
    try {
      reserveForDatabases(info.db, streams.length, this.#scope.signal);
      this.#children = streams.map((each) => ({ info: each, cursor: open(each, from), replies: 0 }));
    } catch (error) {
      this.#scope.abort();
      throw error;
    }
    for (const index of streams.keys()) {
      this.#read(index).then(
        () => this.#finish({}),
        (error: unknown) => this.#finish({ error }),
      );
    }
  }

  /** Counts the rounds in which every cursor that reads has replied, so that the watchdog notices one that is silent. */
  get replies(): number {
    const reading = this.#reading;
    if (reading.length === 0 || reading.some(({ cursor, replies }) => cursor.replies === replies)) return this.#rounds;
    for (const child of this.#children) child.replies = child.cursor.replies;
    return ++this.#rounds;
  }

  /** The earliest token, so that the watchdog notices one cursor that stands still. */
  get token(): Token | undefined {
    const tokens = this.#reading.map(({ cursor }) => cursor.token);
    return tokens.includes(undefined) ? undefined : (tokens as Token[]).sort()[0];
  }

  get isPaused(): boolean {
    return this.#reading.length === 0;
  }

  async take(signal: AbortSignal, amount: 'slice' | 'all' = 'slice'): Promise<Entry[] | undefined> {
    while (!signal.aborted) {
      const taken = this.#merge.take(amount === 'all' ? Infinity : SLICE);
      this.#taken.wake();
      if (taken !== undefined) return typeof taken === 'string' ? [taken] : taken;
      if (this.#end && 'error' in this.#end) throw this.#end.error;
      if (this.#end) break;
      await this.#added.wait(signal);
    }
    return undefined;
  }

  close(): Promise<void> {
    this.#scope.abort();
    const closeAll = () => [...this.#replaced, ...this.#children.map(({ cursor }) => cursor.close())];
    return (this.#closing ??= Promise.all(closeAll()).then(() => {}));
  }

  get #reading(): Child[] {
    return this.#children.filter(({ cursor }) => !cursor.isPaused);
  }

  /** Moves one cursor's entries to the merge, until the cursor ends for another reason than a drop. */
  async #read(index: number): Promise<void> {
    const child = this.#children[index]!;
    const { signal } = this.#scope;
    for (let entries; (entries = await child.cursor.take(signal)) && !signal.aborted;) {
      const events = entries.flatMap((entry) => (typeof entry === 'string' ? [] : envelopeOf(entry)));
      const invalidate = events.at(-1)?.isInvalidate ? events.pop() : undefined;
      if (events.length > 0) this.#merge.addEvents(index, events);
      const last = entries.at(-1);
      if (typeof last === 'string') this.#merge.addQuiet(index, last);
      if (invalidate) this.#replace(child, this.#merge.reopenAfter(index, timeOfToken(invalidate.token)));
      this.#added.wake();
      while (this.#merge.holds(index) && !signal.aborted) await this.#taken.wait(signal);
    }
  }

  /** A drop has ended this database's cursor. The others go on. */
  #replace(child: Child, from: Time): void {
    const closing = child.cursor.close().finally(() => this.#replaced.delete(closing));
    this.#replaced.add(closing);
    child.cursor = this.#open(child.info, from);
    child.replies = 0;
  }

  #finish(end: { error?: unknown }): void {
    this.#end ??= end;
    this.#added.wake();
  }
}

/** Reads what the merge needs of an event, without decoding the rest. */
function envelopeOf(event: Buffer) {
  const elements = elementsOf(event);
  const token = textOf(elementsOf(subdocument(elements, '_id')!), '_data')!;
  return { event, token, isInvalidate: textOf(elements, 'operationType') === 'invalidate' };
}

function textOf(elements: readonly Element[], field: string): string | undefined {
  const value = elements.find(({ name }) => name === field)?.value;
  return value?.toString('latin1', 4, value.length - 1);
}
