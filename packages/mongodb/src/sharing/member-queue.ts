import type { Position } from '@tailrace/core';
import type { MemoryAccount, MemoryBudget } from '@tailrace/core/internal';
import type { Bson } from '../bson/library.js';
import { DecodedEvent } from '../change/event.js';
import type { Events } from '../cursor/sequence.js';
import type { Token } from '../position/token.js';
import { mustLeave } from './schedule.js';

/** The fraction of the free memory that one queue may hold. */
const MEMORY_SHARE = 1 / 16;
/** What the objects and the token of a queued event take, besides its bytes. */
const OVERHEAD_BYTES = 400;

/** An event that waits in the queues of one or more members. It counts against the budget once. */
export class QueuedEvent {
  readonly token: Token;
  readonly size: number;
  readonly #bytes: Buffer;
  readonly #account: MemoryAccount;
  #queues = 0;
  #decoded: DecodedEvent | undefined;

  constructor(bytes: Buffer, token: Token, account: MemoryAccount) {
    this.token = token;
    this.size = bytes.length + OVERHEAD_BYTES;
    this.#account = account;
    // A view would keep the whole reply alive, and so would a copy in Node's pool keep its neighbours.
    const isView = bytes.buffer.byteLength > 2 * bytes.length;
    this.#bytes = isView ? Buffer.allocUnsafeSlow(bytes.length) : bytes;
    if (isView) this.#bytes.set(bytes);
  }

  /** Lets the first member that takes the event have the router's decoded fields. The others decode their own. */
  offer({ fields, error }: DecodedEvent, bson: Bson): void {
    if (error === undefined) this.#decoded ??= new DecodedEvent(this.#bytes, bson, this.token, fields);
  }

  decode(bson: Bson): DecodedEvent {
    const decoded = this.#decoded ?? new DecodedEvent(this.#bytes, bson, this.token);
    this.#decoded = undefined;
    return decoded;
  }

  enqueued(): void {
    if (this.#queues++ === 0) this.#account.add(this.size);
  }

  dequeued(): void {
    if (--this.#queues === 0) this.#account.release(this.size);
  }
}

interface Entry {
  readonly events: readonly QueuedEvent[];
  readonly bytes: number;
  end: Position;
}

/** What shared cursors have routed to one member, and the member has not taken yet. */
export class MemberQueue {
  readonly #memory: MemoryBudget;
  /** A set, because removing the first of many entries from an array moves all the others. */
  readonly #entries = new Set<Entry>();
  #last: Entry | undefined;
  #bytes = 0;

  constructor(memory: MemoryBudget) {
    this.#memory = memory;
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  /** Returns `false`, and adds nothing, if the queue is full. */
  push(events: readonly QueuedEvent[], end: Position): boolean {
    const bytes = events.reduce((sum, { size }) => sum + size, 0);
    const free = Math.max(0, this.#memory.bytes - this.#memory.used);
    if (bytes > 0 && mustLeave(this.#bytes, bytes, (free + this.#bytes) * MEMORY_SHARE)) return false;
    if (this.#last && bytes === 0) {
      this.#last.end = end;
      return true;
    }
    for (const event of events) event.enqueued();
    this.#entries.add((this.#last = { events, bytes, end }));
    this.#bytes += bytes;
    return true;
  }

  take(bson: Bson): Events | undefined {
    const [entry] = this.#entries;
    if (!entry) return undefined;
    this.#remove(entry);
    return { events: entry.events.map((event) => event.decode(bson)), end: entry.end };
  }

  clear(): void {
    for (const entry of this.#entries) this.#remove(entry);
  }

  #remove(entry: Entry): void {
    this.#entries.delete(entry);
    if (entry === this.#last) this.#last = undefined;
    this.#bytes -= entry.bytes;
    for (const event of entry.events) event.dequeued();
  }
}
