import type { Codec, Document } from '@tailrace/core';
import { chunks, guardCursor, PLAIN_FROM_PRIMARY, quote } from '@tailrace/core/internal';
import type { AbstractCursor, AggregateOptions, Collection, FindOptions } from 'mongodb';
import { keyDocument, keyOf, type Key } from '../bson/key.js';
import { addressOf } from './address.js';
import type { Driver } from './driver.js';
import { retryWhileOverloaded, translateErrors, type OverloadPolicy } from './errors.js';

/** These are passed to every call, so that nothing depends on how the client was configured. */
export const PRIMARY = { ...PLAIN_FROM_PRIMARY, promoteBuffers: false, bsonRegExp: true } as const;
const EXACT_READ = { ...PRIMARY, raw: true, readConcern: { level: 'majority' } } as const;

const PAGE_ROWS = 1000;
/** The limit on the total size of the ids in one page or one query. */
const KEY_BYTES = 1024 * 1024;

/** What to keep of each document. The document itself is released, so a page of large documents takes little memory. */
export interface Extractor<T> {
  readonly projection?: Document;
  readonly keep: (document: Uint8Array, key: Key) => T;
}

export const IDS: Extractor<true> = { projection: { _id: 1 }, keep: () => true };

type Abortable = { readonly signal?: AbortSignal };

/** The source or the target. Its documents are read as BSON bytes, and never decoded. */
export class Side {
  /** Names this side at the start of a message. */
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

  /** Formats an `_id` for a message. */
  describe(key: Key): string {
    return quote(this.driver.deserialize(keyDocument(key), { bsonRegExp: true }));
  }

  /** Runs a call on the collection. `work` is retried while the server is overloaded, so it must be safe to repeat. */
  call<T>(work: (collection: Collection) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return translateErrors(
      this.label,
      () => retryWhileOverloaded(() => work(this.collection), this.#overload, signal),
      signal,
    );
  }

  /** Every document, in `_id` order. No cursor is open between pages, so the caller may take its time. */
  async *pages<T>(extractor: Extractor<T>, signal?: AbortSignal): AsyncIterable<Map<Key, T>> {
    for (let after: Key | undefined; ;) {
      const page = await this.page(after, PAGE_ROWS, extractor, signal);
      if (page.size === 0) return;
      after = [...page.keys()].at(-1);
      yield page;
    }
  }

  async page<T>(
    after: Key | undefined,
    limit: number,
    extractor: Extractor<T>,
    signal?: AbortSignal,
  ): Promise<Map<Key, T>> {
    const last = after === undefined ? undefined : addressOf(this.codec, after);
    // A plain $gt finds only the ids of one type.
    const filter = last ? { $expr: { $gt: ['$_id', last.operand] } } : {};
    const options = { sort: { _id: 1 }, limit, let: last?.let, signal } as const;
    return this.find(filter, options, extractor, KEY_BYTES);
  }

  /**
   * Reads the rows with these keys. The server also matches an equal `_id` of another numeric type or, under a
   * collation, of another case. Such a row is returned under its own key.
   */
  async lookUp<T>(keys: Iterable<Key>, extractor: Extractor<T>, signal?: AbortSignal): Promise<Map<Key, T>> {
    const found = new Map<Key, T>();
    for (const chunk of chunks(keys, KEY_BYTES, (key) => Math.max(key.length, KEY_BYTES / PAGE_ROWS / 2))) {
      const addresses = chunk.map((key) => addressOf(this.codec, key));
      const values = addresses.filter((address) => !address.let).map(({ value }) => value);
      const together = { filter: { _id: { $in: values } }, let: undefined };
      for (const query of [together, ...addresses.filter((address) => address.let)]) {
        const rows = await this.find(query.filter, { let: query.let, signal }, extractor, Infinity);
        for (const [key, kept] of rows) found.set(key, kept);
      }
    }
    return found;
  }

  /** It stops reading once the keys take more than `mostKeyBytes`. */
  find<T>(filter: Document, options: FindOptions & Abortable, extractor: Extractor<T>, mostKeyBytes: number) {
    const all = { ...EXACT_READ, ...options, projection: extractor.projection, batchSize: PAGE_ROWS };
    return this.call(
      (collection) => drain(collection.find<Uint8Array>(filter, all), extractor, mostKeyBytes),
      options.signal,
    );
  }

  async aggregateKeys(pipeline: Document[], options: AggregateOptions & Abortable, mostKeyBytes: number) {
    const open = (collection: Collection) => collection.aggregate<Uint8Array>(pipeline, { ...EXACT_READ, ...options });
    const rows = await this.call((collection) => drain(open(collection), IDS, mostKeyBytes), options.signal);
    return [...rows.keys()];
  }
}

async function drain<T>(cursor: AbstractCursor<Uint8Array>, { keep }: Extractor<T>, mostKeyBytes: number) {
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
