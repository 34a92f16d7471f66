import { elementsOf, subdocument } from '@tailrace/core';
import type { Key } from '../position/key.js';
import type { Entry } from './cursor.js';

const EMPTY_ARRAY = 5;

/** The `cursor` field of a reply to `aggregate` or `getMore`. Its events are cut out only as they are taken. */
export class Reply {
  /** The cursor's id. Zero once the server has closed it. */
  readonly id: { readonly low: number; readonly high: number };
  /** Set if it has no event. */
  readonly token: Key | undefined;
  readonly size: number;
  readonly #batch: Buffer;
  #at = 4;

  constructor(cursor: Uint8Array) {
    const elements = elementsOf(cursor);
    const id = elements.find(({ name }) => name === 'id')!.value;
    this.id = { low: id.readInt32LE(0), high: id.readInt32LE(4) };
    this.#batch = elements.find(({ name }) => name === 'nextBatch' || name === 'firstBatch')!.value;
    this.size = this.#batch.length;
    const token = this.size === EMPTY_ARRAY ? subdocument(elements, 'postBatchResumeToken') : undefined;
    const data = token && elementsOf(token).find(({ name }) => name === '_data')?.value;
    this.token = data?.toString('latin1', 4, data.length - 1);
  }

  get isTaken(): boolean {
    return this.#at >= this.size - 1;
  }

  take(most: number, mostBytes: number): Entry[] {
    if (this.token !== undefined) return [this.token];
    const batch = this.#batch;
    const events: Buffer[] = [];
    const end = Math.min(this.#at + mostBytes, this.size - 1);
    while (events.length < most && this.#at < end) {
      let start = this.#at + 1;
      while (batch[start++] !== 0);
      this.#at = start + batch.readInt32LE(start);
      events.push(batch.subarray(start, this.#at));
    }
    return events;
  }
}
