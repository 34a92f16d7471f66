import { elementsOf, subdocument } from '@tailrace/core/internal';
import type { Key } from '../position/key.js';
import type { Entry } from './cursor.js';
import type { SpareBuffers } from './spare-buffers.js';

const EMPTY_ARRAY = 5;

/** The `cursor` field of a reply to `aggregate` or `getMore`. Its events are cut out only as they are taken. */
export class Reply {
  /** The cursor's id. Zero once the server has closed it. */
  readonly id: { readonly low: number; readonly high: number };
  /** Set if it has no event. */
  readonly token: Key | undefined;
  readonly size: number;
  readonly #batch: Buffer;
  /** Set if `#batch` is theirs. */
  readonly #spares: SpareBuffers | undefined;
  #at = 4;

  constructor(cursor: Uint8Array, spares: SpareBuffers) {
    const elements = elementsOf(cursor);
    const id = elements.find(({ name }) => name === 'id')!.value;
    this.id = { low: id.readInt32LE(0), high: id.readInt32LE(4) };
    const batch = elements.find(({ name }) => name === 'nextBatch' || name === 'firstBatch')!.value;
    const copy = spares.copyOf(batch);
    this.#batch = copy ?? batch;
    this.#spares = copy && spares;
    this.size = batch.length;
    const token = this.size === EMPTY_ARRAY ? subdocument(elements, 'postBatchResumeToken') : undefined;
    const data = token && elementsOf(token).find(({ name }) => name === '_data')?.value;
    this.token = data?.toString('latin1', 4, data.length - 1);
  }

  get isTaken(): boolean {
    return this.#at >= this.size - 1;
  }

  take(most: number, mostBytes: number): Entry[] {
    if (this.token !== undefined) return [this.token];
    const first = this.#at;
    const end = Math.min(first + mostBytes, this.size - 1);
    let count = 0;
    for (; count < most && this.#at < end; count++) {
      const start = valueAt(this.#batch, this.#at);
      this.#at = start + this.#batch.readInt32LE(start);
    }

    // Changes keep their bytes, so those must not stay in a buffer that is used again.
    const view = this.#batch.subarray(first, this.#at);
    const bytes = this.#spares ? Buffer.from(view) : view;
    if (count > 0 && this.isTaken) this.#spares?.giveBack(this.#batch);
    const events: Buffer[] = [];
    for (let at = 0; at < bytes.length;) {
      const start = valueAt(bytes, at);
      events.push(bytes.subarray(start, (at = start + bytes.readInt32LE(start))));
    }
    return events;
  }
}

/** Past an array element's type and name. */
function valueAt(bytes: Buffer, element: number): number {
  let at = element + 1;
  while (bytes[at++] !== 0);
  return at;
}
