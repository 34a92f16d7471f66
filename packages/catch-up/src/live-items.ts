import { Codec, type Capable, type FeedItem } from '@tailrace/core';
import { AbortScope, batchAccount, Wakeup, type MemoryAccount } from '@tailrace/core/internal';

const MOST_CHANGES = 2000;

/** A reader's live items, which can be waited for together with other things, and read ahead while a scan runs. */
export class LiveItems {
  /** Woken when an item has come or the items have ended. A caller may also wake it, to end its own wait. */
  readonly changed = new Wakeup();
  readonly #iterator: AsyncIterator<FeedItem>;
  readonly #reader: Capable;
  readonly #queue: { readonly item: FeedItem; readonly changes: number; readonly bytes: number }[] = [];
  /** Set while it reads ahead. */
  #account: MemoryAccount | undefined;
  #changes = 0;
  #isReading = false;
  #end: { readonly error?: unknown } | undefined;

  constructor(items: AsyncIterable<FeedItem>, reader: Capable) {
    this.#iterator = items[Symbol.asyncIterator]();
    this.#reader = reader;
  }

  /** Whether all that is waiting is a few changes, with no backlog, gap or error behind them. */
  get hasOnlyFewChanges(): boolean {
    return !this.#end && !this.#isFull && this.#queue.every(({ item }) => item.kind === 'changes');
  }

  /** Whether anything but a quiet position is waiting. */
  get hasWork(): boolean {
    return (
      this.#end !== undefined || this.#queue.some(({ item }) => item.kind !== 'changes' || item.changes.length > 0)
    );
  }

  get length(): number {
    return this.#queue.length;
  }

  /** Whether the last item has been taken. If the items have ended with an error, it throws that instead. */
  hasEnded(): boolean {
    if (!this.#end || this.#queue.length > 0) return false;
    if ('error' in this.#end) throw this.#end.error;
    return true;
  }

  /** The next item, if it has come. Otherwise this asks for it, and `changed` is woken later. */
  peek(): FeedItem | undefined {
    if (this.#queue.length === 0) void this.#read();
    return this.#queue[0]?.item;
  }

  /** Removes the item that `peek` gives. */
  take(): FeedItem {
    const { item, changes, bytes } = this.#queue.shift()!;
    this.#changes -= changes;
    this.#account?.release(bytes);
    if (this.#account) void this.#read();
    return item;
  }

  /** Keeps reading, up to a limit, until the result is disposed of or the signal is aborted. */
  readAhead(signal: AbortSignal): Disposable {
    const scope = new AbortScope(signal);
    this.#account = batchAccount(this.#reader, scope.signal);
    void this.#read();
    return {
      [Symbol.dispose]: () => {
        scope.abort();
        this.#account = undefined;
      },
    };
  }

  /** It does not wait, since the source may be in a read that ends only with the run. */
  close(): void {
    this.#end ??= {};
    this.#iterator.return?.().catch(() => {});
  }

  get #isFull(): boolean {
    return this.#changes >= MOST_CHANGES || (this.#account !== undefined && this.#account.held > this.#account.limit);
  }

  async #read(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      while (!this.#end && (this.#queue.length === 0 || (this.#account && !this.#isFull))) {
        const next = await this.#iterator.next();
        if (next.done) this.#end = {};
        else this.#add(next.value);
        this.changed.wake();
      }
    } catch (error) {
      this.#end = { error };
      this.changed.wake();
    }
    this.#isReading = false;
  }

  #add(item: FeedItem): void {
    const list = item.kind === 'changes' ? item.changes : [];
    const codec = this.#account && this.#reader.capability(Codec);
    const bytes = codec ? list.reduce((sum, change) => sum + codec.size(change), 0) : 0;
    // A quiet position counts as a change, so that those cannot pile up behind a handler that is stuck.
    const changes = Math.max(1, list.length);
    this.#changes += changes;
    this.#account?.add(bytes);
    this.#queue.push({ item, changes, bytes });
  }
}
