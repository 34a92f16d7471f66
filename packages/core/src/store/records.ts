import { randomUUID } from 'node:crypto';
import type { CheckpointStore, StoreRecord } from '../contracts/checkpoint-store.js';
import type { Caller } from './attempts.js';
import {
  corruptRecord,
  field,
  parseRecord,
  serializeRecord,
  type FormatChoice,
  type RecordFormat,
} from './record-format.js';
import { RetryingStore, type PutOptions } from './retrying-store.js';

const LARGEST_VALUE = 256 * 1024;
/** A chunk is stored as a JSON string, and escaping can double its length. */
const CHUNK_LENGTH = 120 * 1024;
const CHUNKS_AT_ONCE = 16;
/** More would not fit in a string. */
const MOST_CHUNKS = 10_000;

/**
 * Stored in place of a value that is too large. The chunks' keys include this record's revision, so a chunk is never
 * rewritten.
 */
const CHUNKED: RecordFormat<{ chunks: number }> = { version: 1, fields: { chunks: field.between(1, MOST_CHUNKS) } };
const CHUNKED_TEXT = /^\{"format":\d+,"chunks":/;
const CHUNK: RecordFormat<{ text: string }> = { version: 1, fields: { text: field.text } };

/** Identifies the version of a record that a later write or removal expects to find. */
export interface Revision {
  readonly key: string;
  readonly revision: string;
  readonly chunks: number;
}

export interface Stored<T> extends Revision {
  readonly value: T;
}

export interface Staged<T> {
  readonly record: StoreRecord;
  readonly stored: Stored<T>;
}

/** Stores typed, versioned values of any size, using a store's compare-and-set. */
export class Records {
  readonly store: RetryingStore;

  constructor(store: CheckpointStore, caller: Caller) {
    this.store = new RetryingStore(store, caller);
  }

  async read<T>(key: string, format: RecordFormat<T> | FormatChoice<T>): Promise<Stored<T> | undefined> {
    const record = await this.store.get(key);
    return record && this.open(record, format);
  }

  /** Parses a record that has already been fetched, such as one from a list, and reads its chunks if it has any. */
  async open<T>(found: StoreRecord, format: RecordFormat<T> | FormatChoice<T>): Promise<Stored<T> | undefined> {
    const { key } = found;
    let record: StoreRecord | undefined = found;
    while (record) {
      const revision: string = record.revision;
      const chunks = chunksOf(record);
      const text = chunks === 0 ? record.value : await this.#join({ key, revision, chunks });
      if (text !== undefined) return { key, revision, chunks, value: parseRecord(key, format, text) };
      // A chunk is missing. That is normal if a writer has replaced the record meanwhile, so read the record again.
      record = await this.store.get(key);
      if (record?.revision === revision) throw corruptRecord(key, 'one of its chunks is missing');
    }
    return undefined;
  }

  /** Replaces `previous`, or creates the record. Returns `undefined` if another process wrote first. */
  async write<T extends object>(
    key: string,
    format: RecordFormat<T>,
    value: T,
    previous: Revision | undefined,
    options?: PutOptions,
  ): Promise<Stored<T> | undefined> {
    const { record, stored } = await this.stage(key, format, value);
    const written = await this.store.put(record, previous?.revision, options);
    await this.removeChunks(written ? previous : stored);
    return written ? stored : undefined;
  }

  /**
   * The first half of `write`: it stores any chunks, and returns the record to put. The caller puts it, and then
   * removes the chunks of whichever version is no longer stored.
   */
  async stage<T extends object>(key: string, format: RecordFormat<T>, value: T): Promise<Staged<T>> {
    const text = serializeRecord(format, value);
    const chunks = text.length > LARGEST_VALUE ? Math.ceil(text.length / CHUNK_LENGTH) : 0;
    const stored = { key, revision: randomUUID(), chunks, value };
    for (let index = 0; index < chunks; index++) {
      const piece = text.slice(index * CHUNK_LENGTH, (index + 1) * CHUNK_LENGTH);
      await this.store.put({ ...chunkOf(stored, index), value: serializeRecord(CHUNK, { text: piece }) }, undefined);
    }
    const head = chunks === 0 ? text : serializeRecord(CHUNKED, { chunks });
    return { record: { key, revision: stored.revision, value: head }, stored };
  }

  /** Reads a record's revision, without reading its chunks or parsing its value. */
  async revisionOf(key: string): Promise<Revision | undefined> {
    const record = await this.store.get(key);
    return record && { key, revision: record.revision, chunks: chunksOf(record) };
  }

  /** Like `revisionOf`, for up to 64 keys. The result may be a little stale. */
  async revisionsOf(keys: readonly string[]): Promise<Revision[]> {
    const records = (await this.store.getMany(keys)).flatMap((record) => record ?? []);
    return records.map((record) => ({ key: record.key, revision: record.revision, chunks: chunksOf(record) }));
  }

  async remove(record: Revision): Promise<boolean> {
    const removed = await this.store.delete(record);
    if (removed) await this.removeChunks(record);
    return removed;
  }

  async #join(record: Revision): Promise<string | undefined> {
    let text = '';
    // A chunk is never rewritten, so a stale read does no harm.
    for (let first = 0; first < record.chunks; first += CHUNKS_AT_ONCE) {
      const length = Math.min(CHUNKS_AT_ONCE, record.chunks - first);
      const keys = Array.from({ length }, (_, index) => chunkOf(record, first + index).key);
      for (const chunk of await this.store.getMany(keys)) {
        if (!chunk) return undefined;
        text += parseRecord(chunk.key, CHUNK, chunk.value).text;
      }
    }
    return text;
  }

  async removeChunks(record: Revision | undefined): Promise<void> {
    for (let index = 0; record && index < record.chunks; index++) await this.store.delete(chunkOf(record, index));
  }
}

function chunksOf({ key, value }: StoreRecord): number {
  return CHUNKED_TEXT.test(value) ? parseRecord(key, CHUNKED, value).chunks : 0;
}

function chunkOf({ key, revision }: Revision, index: number): Omit<StoreRecord, 'value'> {
  return { key: `${key}/chunk/${revision}/${index}`, revision: `${revision}-${index}` };
}
