import { elementsOf, endOfElement, subdocument, valuesOf } from '@tailrace/core/internal';
import type { Token } from '../position/token.js';
import { SLICE, SLICE_BYTES } from './server-cursor.js';

/** A BSON array has its length before its elements, and a zero after them. */
const HEAD = 4;
const TAIL = 1;

/** A reply to `aggregate` or `getMore`. */
export interface Reply {
  /** The cursor's id, unless the server has closed the cursor. */
  readonly id: { readonly low: number; readonly high: number } | undefined;
  /** The events, as a BSON array. */
  readonly batch: Buffer;
  /** The size of each event. */
  readonly sizes: readonly number[];
  /** The reply's resume token. It is set only if the reply has no events. */
  readonly token: Token | undefined;
}

/** The offsets in a batch between which some of its events lie. */
export interface Slice {
  readonly start: number;
  readonly end: number;
}

/** Reads a reply's `cursor` field. It makes no object for an event, because the next command waits for this. */
export function parseReply(cursor: Uint8Array): Reply {
  const elements = elementsOf(cursor);
  const id = elements.find(({ name }) => name === 'id')!.value;
  const [low, high] = [id.readInt32LE(0), id.readInt32LE(4)];
  const batch = elements.find(({ name }) => name === 'nextBatch' || name === 'firstBatch')!.value;
  const sizes: number[] = [];
  for (let at = HEAD; at < batch.length - TAIL; at += sizes.at(-1)!) sizes.push(endOfElement(batch, at) - at);
  const token = sizes.length === 0 ? subdocument(elements, 'postBatchResumeToken') : undefined;
  const data = token && elementsOf(token).find(({ name }) => name === '_data')?.value;
  return {
    id: low === 0 && high === 0 ? undefined : { low, high },
    batch,
    sizes,
    token: data?.toString('latin1', 4, data.length - 1),
  };
}

/** A slice ends at `SLICE` events, or with the event that takes it past `SLICE_BYTES`. */
export function slicesOf({ sizes }: Reply): Slice[] {
  const slices: Slice[] = [];
  for (let index = 0, count = 0, start = HEAD, end = HEAD; index < sizes.length; index++) {
    end += sizes[index]!;
    if (++count < SLICE && end - start < SLICE_BYTES && index + 1 < sizes.length) continue;
    slices.push({ start, end });
    [start, count] = [end, 0];
  }
  return slices;
}

/**
 * The events of a slice. Unless the slice is the whole batch they are views of a copy, so that an event which is kept
 * does not keep the batch in memory, and the batch's memory can be used again.
 */
export function eventsOf(batch: Buffer, { start, end }: Slice): Buffer[] {
  // `valuesOf` skips an array's head and tail unread, so any bytes will do for them.
  const array = batch.subarray(start - HEAD, end + TAIL);
  return valuesOf(array.length === batch.length ? array : Buffer.from(array));
}
