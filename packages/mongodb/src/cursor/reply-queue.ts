import { MemoryAccount, type MemoryBudget } from '@tailrace/core/internal';
import { DocumentBuffer } from '../bson/document-buffer.js';
import type { Token } from '../position/token.js';
import { FIRST_EVENT_BYTES, MOST_REPLY_BYTES, nextBatchSize, nextEventBytes } from './batch-size.js';
import { SLICE, type Entry } from './server-cursor.js';

const MEMORY_SHARE = 1 / 8;
const SLICE_BYTES = 256 * 1024;
/**
 * Replies in this range are copied to a reusable `DocumentBuffer`. A smaller reply is handled too quickly to need one,
 * and a buffer for a larger one would keep too much memory.
 */
const BUFFERED_BYTES = { least: 256 * 1024, most: 1.5 * MOST_REPLY_BYTES };

/** A reply that waits to be taken. */
interface Reply {
  readonly events: Buffer[] | DocumentBuffer;
  /** The reply's resume token. It is set only if the reply has no events. */
  readonly token: Token | undefined;
  /** The memory that it occupies until its last event is taken. */
  readonly bytes: number;
  /** The end index of each slice of events that has not been taken yet. */
  readonly sliceEnds: number[];
  taken: number;
}

/** The undecoded replies of one cursor. It counts them against the memory budget, and sizes the next one to fit. */
export class ReplyQueue implements Disposable {
  readonly #account: MemoryAccount;
  readonly #replies: Reply[] = [];
  /** A buffer for the next reply. It is kept only during a backlog. */
  #spare: DocumentBuffer | undefined;
  #eventBytes = FIRST_EVENT_BYTES;
  /** The number of events that the command in flight asks for. */
  #requested = 0;
  /** Whether the last reply was full, so that the next is likely to be. */
  #hasBacklog = false;

  constructor(memory: MemoryBudget) {
    this.#account = new MemoryAccount(memory, MEMORY_SHARE);
  }

  get isEmpty(): boolean {
    return this.#replies.length === 0;
  }

  get bytes(): number {
    return this.#replies.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** Returns the `batchSize` of the next command, or zero if there is no room for another reply yet. */
  reserve(): number {
    const { bytes } = this;
    const { limit } = this.#account;
    this.#requested = nextBatchSize({ replies: this.#replies.length, bytes, limit, eventBytes: this.#eventBytes });
    if (this.#spare && bytes + this.#spare.capacity > limit) this.#spare = undefined;
    this.#updateAccount();
    return this.#requested;
  }

  /** Adds the reply to the command that `reserve` has sized. `bytes` is the size of the whole reply. */
  add(events: Buffer[], token: Token | undefined, bytes: number): void {
    this.#hasBacklog = events.length >= this.#requested || bytes > MOST_REPLY_BYTES;
    this.#requested = 0;
    this.#eventBytes = nextEventBytes(this.#eventBytes, events);
    if (events.length > 0 || token !== undefined) {
      // An empty reply that is still waiting is dropped, because this reply has a later position.
      if (this.#replies.at(-1)?.token !== undefined) this.#replies.pop();
      const isBuffered = bytes >= BUFFERED_BYTES.least && bytes <= BUFFERED_BYTES.most;
      const buffer = isBuffered ? (this.#spare ?? new DocumentBuffer()).fill(events) : undefined;
      const sliceEnds = sliceEndsOf(events);
      this.#replies.push({ events: buffer ?? events, token, bytes: buffer?.capacity ?? bytes, sliceEnds, taken: 0 });
    }
    this.#spare = undefined;
    this.#updateAccount();
  }

  /** Takes the next slice of the oldest reply. The queue must not be empty. */
  takeSlice(): Entry[] {
    const reply = this.#replies[0]!;
    const end = reply.sliceEnds.shift() ?? 0;
    const entries = reply.token === undefined ? reply.events.slice(reply.taken, end) : [reply.token];
    reply.taken = end;
    if (reply.sliceEnds.length === 0) {
      this.#replies.shift();
      if (this.#hasBacklog && reply.events instanceof DocumentBuffer) this.#spare = reply.events;
      this.#updateAccount();
    }
    return entries;
  }

  takeAll(): Entry[] {
    const entries: Entry[] = [];
    while (!this.isEmpty) entries.push(...this.takeSlice());
    return entries;
  }

  /** No more replies will come. Those that wait can still be taken. */
  end(): void {
    this.#hasBacklog = false;
    this.#spare = undefined;
    this.#updateAccount();
  }

  [Symbol.dispose](): void {
    this.#replies.length = 0;
    this.end();
  }

  /**
   * During a backlog the reply in flight counts too, or many cursors would each ask for a share of the same free memory.
   * An idle cursor's does not, since that reply is likely to be empty.
   */
  #updateAccount(): void {
    const expected = this.#hasBacklog ? Math.ceil(this.#requested * this.#eventBytes) : 0;
    this.#account.add(this.bytes + Math.max(expected, this.#spare?.capacity ?? 0) - this.#account.held);
  }
}

/** A slice ends at `SLICE` events, or with the event that takes it past `SLICE_BYTES`. */
function sliceEndsOf(events: readonly Buffer[]): number[] {
  const ends: number[] = [];
  for (let index = 0, count = 0, bytes = 0; index < events.length; index++) {
    bytes += events[index]!.length;
    if (++count < SLICE && bytes < SLICE_BYTES && index + 1 < events.length) continue;
    ends.push(index + 1);
    count = bytes = 0;
  }
  return ends;
}
