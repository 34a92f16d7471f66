// Gives a server cursor's updates their documents, as `updateLookup` would. It looks up the next batch while the last is
// being handled. One lookup follows another, so a later update never gets an older document than an earlier one.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { abortable, MemoryAccount, type MemoryBudget } from '@tailrace/core/internal';
import type { LocalFilter } from '@tailrace/filter/internal';
import { FIRST_EVENT_BYTES, MOST_EVENTS, nextEventBytes, REPLY_BYTES } from '../cursor/batch-size.js';
import { SLICE, SLICE_BYTES, type Ask, type Entry, type ServerCursor } from '../cursor/server-cursor.js';
import type { Token } from '../position/token.js';
import type { Namespace } from '../server/catalog.js';
import type { SourceInfo } from '../server/source-info.js';
import { findLatest, type LatestImages } from './find-latest.js';
import { isUpdate, namespaceOf, namespaceTextOf, RawUpdate, withImage } from './raw-update.js';

/** For the batch that is being handled and the next one together. */
const MEMORY = { share: 1 / 8, most: 8 * 1024 * 1024 };
/** Each takes a connection. */
const COLLECTIONS_AT_ONCE = 4;
const SHRINKING = 8;

/** The filters that need the documents of a collection's updates. */
export type LookupFilters = (namespace: Namespace) => readonly LocalFilter[];

interface Batch {
  readonly entries: readonly Entry[];
  readonly images: LatestImages;
  readonly bytes: number;
  taken: number;
}

const failures = new WeakSet<object>();

/** Whether a cursor's error came from a lookup, and so may concern only some collections. */
export function isLookupFailure(error: unknown): boolean {
  return failures.has(error as object);
}

export class LookupCursor implements ServerCursor {
  readonly #inner: ServerCursor;
  readonly #info: SourceInfo;
  readonly #filtersOf: LookupFilters;
  readonly #ask: Ask;
  readonly #account: MemoryAccount;
  /** Taken from the inner cursor, and not yet in a batch. */
  #entries: Entry[] = [];
  #batch: Batch | undefined;
  #next: Promise<Batch | undefined> | undefined;
  /** The batches whose lookups have begun, and that have not been taken whole. */
  #lookups = 0;
  /** The expected size of a document. */
  #imageBytes: number;
  #isClosed = false;

  constructor(inner: ServerCursor, info: SourceInfo, filtersOf: LookupFilters, ask: Ask, memory: MemoryBudget) {
    this.#inner = inner;
    this.#info = info;
    this.#filtersOf = filtersOf;
    this.#ask = ask;
    this.#account = new MemoryAccount(memory, MEMORY.share, MEMORY);
    // With memory to spare, the first lookup risks a large reply, so that a backlog's first batches are full.
    this.#imageBytes = this.#account.limit < MEMORY.most ? FIRST_EVENT_BYTES : MEMORY.most / 2 / MOST_EVENTS;
  }

  get replies(): number {
    return this.#inner.replies;
  }

  get token(): Token | undefined {
    return this.#inner.token;
  }

  get isPaused(): boolean {
    return this.#inner.isPaused;
  }

  get holdsImages(): boolean {
    return this.#lookups > 0;
  }

  async take(signal: AbortSignal): Promise<Entry[] | undefined> {
    if (!this.#batch && !this.#next) {
      // Until an update comes, the entries pass straight through.
      const entries = await this.#inner.take(signal);
      if (!entries?.some(isUpdate)) return entries;
      this.#entries = entries;
    }
    if (!this.#batch) {
      this.#batch = await (this.#next ?? this.#nextBatch(signal));
      if (!this.#batch) return undefined;
      const expectsUpdates = this.#entries.length > 0 || this.#batch.images.size > 0;
      this.#next = expectsUpdates ? this.#nextBatch(signal) : undefined;
      // Its error is thrown when its turn comes.
      this.#next?.catch(() => {});
    }
    // A consumer that never waits would otherwise keep the next lookup from being sent or received.
    if (this.#batch.entries.length > SLICE) await nextTurn();
    return this.#takeSlice(this.#batch);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    this.#account[Symbol.dispose]();
    return this.#inner.close();
  }

  /** Each update gets a copy of its document, so the copies are made only a slice at a time. */
  #takeSlice(batch: Batch): Entry[] {
    const { entries, images } = batch;
    const slice: Entry[] = [];
    for (let bytes = 0; batch.taken < entries.length && slice.length < SLICE && bytes < SLICE_BYTES; batch.taken++) {
      const entry = entries[batch.taken]!;
      const image = typeof entry === 'string' ? undefined : images.get(entry);
      slice.push(image === undefined ? entry : withImage(entry as Buffer, image));
      bytes += slice.at(-1)!.length;
    }
    if (batch.taken === entries.length) {
      this.#batch = undefined;
      this.#lookups--;
      this.#account.release(batch.bytes);
    }
    return slice;
  }

  async #nextBatch(signal: AbortSignal): Promise<Batch | undefined> {
    if (this.#entries.length === 0) this.#entries = (await this.#inner.take(signal, 'all')) ?? [];
    if (this.#entries.length === 0) return undefined;
    this.#lookups++;
    for (;;) {
      const most = Math.max(1, Math.min(MOST_EVENTS, Math.floor(this.#account.limit / 2 / this.#imageBytes)));
      const { end, count, groups } = this.#firstUpdates(most);
      const images: LatestImages = new Map();
      const imageBytes = count === 0 ? 0 : await this.#find(groups, images, signal);
      if (imageBytes === Infinity) {
        this.#imageBytes = (this.#account.limit / 2 / count) * SHRINKING + 1;
        continue;
      }
      if (count > 0) this.#imageBytes = nextEventBytes(this.#imageBytes, [Math.max(1, imageBytes / count)]);
      const entries = this.#entries.splice(0, end);
      const bytes = entries.reduce((sum, { length }) => sum + length, imageBytes);
      if (!this.#isClosed) this.#account.add(bytes);
      return { entries, images, bytes, taken: 0 };
    }
  }

  /** Groups the first updates that need their documents by collection. `end` is the index of the first that is left. */
  #firstUpdates(most: number) {
    const byNamespace = new Map<string, { updates: RawUpdate[]; filters: readonly LocalFilter[] }>();
    let [end, count] = [0, 0];
    for (; end < this.#entries.length; end++) {
      const entry = this.#entries[end]!;
      if (!isUpdate(entry)) continue;
      const text = namespaceTextOf(entry);
      let group = byNamespace.get(text);
      if (!group)
        byNamespace.set(text, (group = { updates: [], filters: this.#filtersOf(namespaceOf(text, this.#info.bson)) }));
      if (group.filters.length === 0) continue;
      if (count === most) break;
      group.updates.push(new RawUpdate(entry));
      count++;
    }
    return { end, count, groups: [...byNamespace.values()].filter(({ updates }) => updates.length > 0) };
  }

  /** Returns the bytes that it has read, or `Infinity` if they are too many. */
  async #find(groups: Parameters<typeof findLatest>[1][], images: LatestImages, signal: AbortSignal): Promise<number> {
    const finding = this.#ask(async (asking) => {
      let bytes = 0;
      for (let at = 0; at < groups.length; at += COLLECTIONS_AT_ONCE) {
        if (bytes > REPLY_BYTES) return Infinity;
        const some = groups
          .slice(at, at + COLLECTIONS_AT_ONCE)
          .map((group) => findLatest(this.#info, group, images, asking));
        for (const more of await Promise.all(some)) bytes += more;
      }
      return bytes;
    });
    finding.catch((error: unknown) => Object(error) === error && failures.add(error as object));
    return abortable(finding, signal);
  }
}
