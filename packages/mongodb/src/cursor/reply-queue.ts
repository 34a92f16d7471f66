import { MemoryAccount, type MemoryBudget } from '@tailrace/core/internal';
import type { Token } from '../position/token.js';
import {
  FIRST_EVENT_BYTES,
  mayBeginFull,
  MOST_EVENTS,
  MOST_REPLY_BYTES,
  nextBatchSize,
  nextEventBytes,
  REPLY_BYTES,
} from './batch-size.js';
import { eventsOf, slicesOf, type Reply, type Slice } from './reply.js';
import type { Entry } from './server-cursor.js';

const MEMORY_SHARE = 1 / 8;
/**
 * A batch in this range waits in a buffer that later batches reuse. As it arrived it would outlive V8's young generation,
 * and dead batches would pile up until the next full collection. A smaller one is handled too quickly for that, and a
 * buffer for a larger one would keep too much memory.
 */
const BUFFERED_BYTES = { least: 256 * 1024, most: 1.5 * MOST_REPLY_BYTES };
/** A new buffer is this much larger than its first batch, so that the next ones fit too. */
const HEADROOM = 1.25;

interface WaitingReply {
  readonly batch: Buffer;
  /** The reusable buffer that `batch` is a view of, if any. */
  readonly buffer: Buffer | undefined;
  /** Those that have not been taken yet. */
  readonly slices: Slice[];
  readonly token: Token | undefined;
}

/** The undecoded replies of one cursor. It counts them against the memory budget, and sizes the next one to fit. */
export class ReplyQueue implements Disposable {
  readonly #account: MemoryAccount;
  readonly #replies: WaitingReply[] = [];
  /** Buffers for the next replies. They are kept only during a backlog. */
  readonly #spares: Buffer[] = [];
  #eventBytes = FIRST_EVENT_BYTES;
  /** The number of events that the command in flight asks for. */
  #requested = 0;
  /** Whether the last reply was full, so that the next is likely to be. */
  #hasBacklog = false;
  #isFirstFull = false;

  constructor(memory: MemoryBudget) {
    this.#account = new MemoryAccount(memory, MEMORY_SHARE);
  }

  get isEmpty(): boolean {
    return this.#replies.length === 0;
  }

  /** A reply occupies all its memory until its last event is taken. */
  get bytes(): number {
    return this.#replies.reduce((sum, { batch, buffer }) => sum + (buffer ?? batch).length, 0);
  }

  /** Returns the `batchSize` of the opening command. */
  reserveFirst(): number {
    if (!mayBeginFull(this.#account.limit)) return this.reserve();
    this.#account.hold(REPLY_BYTES);
    this.#isFirstFull = true;
    return (this.#requested = MOST_EVENTS);
  }

  /** Returns the `batchSize` of the next command, or zero if there is no room for another reply yet. */
  reserve(): number {
    const { bytes } = this;
    const { limit } = this.#account;
    this.#requested = nextBatchSize({ replies: this.#replies.length, bytes, limit, eventBytes: this.#eventBytes });
    if (bytes + this.#spareBytes > limit) this.#spares.length = 0;
    this.#updateAccount();
    return this.#requested;
  }

  /** Adds the reply to the command that `reserve` has sized. */
  add(reply: Reply): void {
    const { batch, sizes, token } = reply;
    this.#hasBacklog = sizes.length >= this.#requested || batch.length > MOST_REPLY_BYTES;
    this.#requested = 0;
    // A first reply with many events is a better guide than the guess that it replaces.
    const expected = this.#isFirstFull && sizes.length > 0 ? this.#eventBytes / sizes.length : this.#eventBytes;
    this.#eventBytes = nextEventBytes(expected, sizes);
    this.#isFirstFull = false;
    if (sizes.length > 0 || token !== undefined) {
      // An empty reply that is still waiting is dropped, because this reply has a later position.
      if (this.#replies.at(-1)?.token !== undefined) this.#replies.pop();
      const slices = slicesOf(reply);
      // The events of a lone slice are views of the batch, which must therefore not be overwritten.
      const buffer = slices.length > 1 ? this.#bufferFor(batch.length) : undefined;
      buffer?.set(batch);
      this.#replies.push({ batch: buffer?.subarray(0, batch.length) ?? batch, buffer, slices, token });
    }
    if (!this.#hasBacklog) this.#spares.length = 0;
    this.#updateAccount();
  }

  /** Takes the next slice of the oldest reply. The queue must not be empty. */
  takeSlice(): Entry[] {
    const { batch, buffer, slices, token } = this.#replies[0]!;
    const entries = token === undefined ? eventsOf(batch, slices.shift()!) : [token];
    if (slices.length === 0) {
      this.#replies.shift();
      if (buffer && this.#hasBacklog) this.#spares.push(buffer);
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
    this.#spares.length = 0;
    this.#updateAccount();
  }

  [Symbol.dispose](): void {
    this.#replies.length = 0;
    this.end();
  }

  get #spareBytes(): number {
    return this.#spares.reduce((sum, { length }) => sum + length, 0);
  }

  #bufferFor(bytes: number): Buffer | undefined {
    if (bytes < BUFFERED_BYTES.least || bytes > BUFFERED_BYTES.most) return undefined;
    const spare = this.#spares.pop();
    return spare && spare.length >= bytes ? spare : Buffer.allocUnsafeSlow(Math.ceil(bytes * HEADROOM));
  }

  /**
   * During a backlog the reply in flight counts too, or many cursors would each ask for a share of the same free memory.
   * An idle cursor's does not, since that reply is likely to be empty.
   */
  #updateAccount(): void {
    const expected = this.#hasBacklog ? Math.ceil(this.#requested * this.#eventBytes) : 0;
    this.#account.add(this.bytes + Math.max(expected, this.#spareBytes) - this.#account.held);
  }
}
