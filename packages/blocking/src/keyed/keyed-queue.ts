// Decides what may be handled next.
//
//   waiting ──take──▶ taken ──release──▶ gone
//      ▲────putBack─────┘
//
// An entry is taken only when every earlier entry of its key is gone, or is ahead of it in the same batch. Within that
// rule the oldest goes first.

import { Heap } from './heap.js';

export interface Entry<T> {
  readonly value: T;
  readonly key: string;
  /** Its place in the order of adding. */
  readonly order: number;
  /** Set once a batch that held it has been split: the size of the largest batch that may begin with it. */
  sizeLimit: number | undefined;
  /** The batch that it is in. */
  batch: readonly Entry<T>[] | undefined;
  /** Whether it is in the heap of candidates. */
  isCandidate: boolean;
  /** Its neighbours among the entries of its key. */
  previous: Entry<T> | undefined;
  next: Entry<T> | undefined;
}

export interface TakeOptions<T> {
  readonly size: number;
  /** A batch ends before the entry that would make it larger than this. */
  readonly bytes: number;
  /** No entry with a higher `order` is taken. */
  readonly maxOrder: number;
  /** Whether the entry must be a batch by itself. */
  readonly mustBeAlone: (entry: Entry<T>) => boolean;
}

export class KeyedQueue<T extends { readonly bytes: number }> {
  /** Every entry that can be taken. It may also hold some that no longer can, which `take` drops. */
  readonly #candidates = new Heap<Entry<T>>();
  readonly #lastOfKey = new Map<string, Entry<T>>();
  #added = 0;

  /** About how many entries could be taken now. */
  get ready(): number {
    return this.#candidates.size;
  }

  add(key: string, value: T): Entry<T> {
    const previous = this.#lastOfKey.get(key);
    const order = this.#added++;
    const entry = {
      value,
      key,
      order,
      sizeLimit: undefined,
      batch: undefined,
      isCandidate: false,
      previous,
      next: undefined,
    };
    this.#lastOfKey.set(key, entry);
    if (previous) previous.next = entry;
    else this.#addCandidate(entry);
    return entry;
  }

  /** The next batch, in order. It is empty if nothing can be taken. */
  take({ size, bytes, maxOrder, mustBeAlone }: TakeOptions<T>): Entry<T>[] {
    const batch: Entry<T>[] = [];
    for (let entry; batch.length < size && (entry = this.#candidates.first) && entry.order <= maxOrder;) {
      const isFree = !entry.previous || entry.previous.batch === batch;
      const alone = isFree && mustBeAlone(entry);
      if (batch.length > 0 && (alone || (isFree && entry.value.bytes > bytes))) break;
      this.#candidates.dropFirst();
      entry.isCandidate = false;
      if (!isFree) continue;
      if (batch.length === 0) size = alone ? 1 : (entry.sizeLimit ?? size);
      entry.batch = batch;
      batch.push(entry);
      bytes -= entry.value.bytes;
      if (entry.next && batch.length < size) this.#addCandidate(entry.next);
    }
    return batch;
  }

  /** Removes the entry, so that the next one of its key can be taken. Release the entries of a batch in their order. */
  release(entry: Entry<T>): void {
    const { next } = entry;
    entry.next = entry.batch = undefined;
    if (!next) return void this.#lastOfKey.delete(entry.key);
    next.previous = undefined;
    if (!next.batch) this.#addCandidate(next);
  }

  /** Lets the entries be taken again, in batches of at most `sizeLimit`. */
  putBack(entries: readonly Entry<T>[], sizeLimit?: number): void {
    for (const entry of entries) {
      entry.batch = undefined;
      entry.sizeLimit = sizeLimit ?? entry.sizeLimit;
      if (!entry.previous) this.#addCandidate(entry);
    }
  }

  #addCandidate(entry: Entry<T>): void {
    if (entry.isCandidate) return;
    entry.isCandidate = true;
    this.#candidates.push(entry);
  }
}
