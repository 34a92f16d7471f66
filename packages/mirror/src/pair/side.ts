import type { Codec, Document } from '@tailrace/core';
import { guardCursor, quote } from '@tailrace/core/internal';
import type { AbstractCursor, AggregateOptions, Collection, FindOptions } from 'mongodb';
import { keyDocument, keyOf, type Key } from '../bson/key.js';
import { chunks } from '../chunks.js';
import { addressOf } from './address.js';
import type { Driver } from './driver.js';
import { answerOf } from './failure.js';
import { outlastOverload, type OverloadPolicy } from './overload.js';

/** So that nothing depends on how a client was set up. */
export const PRIMARY = {
  readPreference: 'primary',
  raw: false,
  promoteValues: true,
  promoteLongs: true,
  promoteBuffers: false,
  useBigInt64: false,
  bsonRegExp: true,
} as const;
const EXACT_READ = { ...PRIMARY, raw: true, readConcern: { level: 'majority' } } as const;

const PAGE_ROWS = 1000;
/** The ids of one page or one query. */
const KEY_BYTES = 1024 * 1024;

/** What to keep of each document. The document itself is let go, so a page of large ones stays small. */
export interface View<T> {
  readonly projection?: Document;
  readonly keep: (document: Uint8Array, key: Key) => T;
}

export const IDS: View<true> = { projection: { _id: 1 }, keep: () => true };

type Abortable = { readonly signal?: AbortSignal };

/** The source or the target, read as bytes. */
export class Side {
  /** For the start of a message. */
  readonly label: string;
  readonly codec: Codec;
  readonly #overload: OverloadPolicy;

  constructor(
    role: 'source' | 'target',
    readonly collection: Collection,
    readonly driver: Driver,
    overload: OverloadPolicy,
  ) {
    this.#overload = overload;
    this.codec = driver.codec;
    this.label = `The ${role} ${quote(collection.namespace)}`;
  }

  /** An `_id`, for a message. */
  describe(key: Key): string {
    return quote(this.driver.deserialize(keyDocument(key), { bsonRegExp: true }));
  }

  /** `work` may be called again, so it must be safe to repeat. */
  ask<T>(work: (collection: Collection) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return answerOf(this.label, () => outlastOverload(() => work(this.collection), this.#overload, signal), signal);
  }

  /** Every document, in `_id` order. No cursor is open between pages, so the caller may take its time. */
  async *pages<T>(view: View<T>, signal?: AbortSignal): AsyncIterable<Map<Key, T>> {
    for (let after: Key | undefined; ;) {
      const page = await this.page(after, PAGE_ROWS, view, signal);
      if (page.size === 0) return;
      after = [...page.keys()].at(-1);
      yield page;
    }
  }

  async page<T>(after: Key | undefined, limit: number, view: View<T>, signal?: AbortSignal): Promise<Map<Key, T>> {
    const last = after === undefined ? undefined : addressOf(this.codec, after);
    // A plain $gt finds only the ids of one type.
    const filter = last ? { $expr: { $gt: ['$_id', last.operand] } } : {};
    const options = { sort: { _id: 1 }, limit, let: last?.let, signal } as const;
    return this.find(filter, options, view, KEY_BYTES);
  }

  /** The server also finds an equal `_id` of another type or case. That one comes under its own key. */
  async lookUp<T>(keys: Iterable<Key>, view: View<T>, signal?: AbortSignal): Promise<Map<Key, T>> {
    const found = new Map<Key, T>();
    for (const chunk of chunks(keys, KEY_BYTES, (key) => Math.max(key.length, KEY_BYTES / PAGE_ROWS / 2))) {
      const addresses = chunk.map((key) => addressOf(this.codec, key));
      const values = addresses.filter((address) => !address.let).map(({ value }) => value);
      const together = { filter: { _id: { $in: values } }, let: undefined };
      for (const query of [together, ...addresses.filter((address) => address.let)]) {
        const rows = await this.find(query.filter, { let: query.let, signal }, view, Infinity);
        for (const [key, kept] of rows) found.set(key, kept);
      }
    }
    return found;
  }

  /** It stops reading once the keys take more than `mostKeyBytes`. */
  find<T>(filter: Document, options: FindOptions & Abortable, view: View<T>, mostKeyBytes: number) {
    const all = { ...EXACT_READ, ...options, projection: view.projection, batchSize: PAGE_ROWS };
    return this.ask(
      (collection) => drain(collection.find<Uint8Array>(filter, all), view, mostKeyBytes),
      options.signal,
    );
  }

  async aggregateKeys(pipeline: Document[], options: AggregateOptions & Abortable, mostKeyBytes: number) {
    const open = (collection: Collection) => collection.aggregate<Uint8Array>(pipeline, { ...EXACT_READ, ...options });
    const rows = await this.ask((collection) => drain(open(collection), IDS, mostKeyBytes), options.signal);
    return [...rows.keys()];
  }
}

async function drain<T>(cursor: AbstractCursor<Uint8Array>, { keep }: View<T>, mostKeyBytes: number) {
  await using _ = guardCursor(cursor);
  const rows = new Map<Key, T>();
  let keyBytes = 0;
  for await (const document of cursor) {
    const key = keyOf(document);
    rows.set(key, keep(document, key));
    if ((keyBytes += key.length) > mostKeyBytes) break;
  }
  return rows;
}
