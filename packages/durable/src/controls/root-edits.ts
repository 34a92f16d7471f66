// Tells every process which roots have been edited, with one record that each process polls.
//
// A pause, a backfill and a redefinition each take effect by a write of the root. An idle owner never reads its root,
// and a thousand subscriptions cannot each poll theirs. So the writer then adds the id to this record.

import { isTailraceError, type CheckpointStore, type Context, type StoreRecord } from '@tailrace/core';
import {
  abortable,
  AbortScope,
  isNewerFormat,
  keySegment,
  Mutex,
  onAbort,
  Records,
  sleep,
} from '@tailrace/core/internal';
import { editedSince, EDITS, NO_EDITS, withEdits, type Edits } from './recent-edits.js';

/** A writer can die between the root and this record. So each root is also read again this often. */
const REREAD_MS = 5 * 60_000;

export class RootEdits {
  readonly #store: CheckpointStore;
  readonly #key: string;
  readonly #pollMs: number;
  readonly #listeners = new Set<{ readonly id: string; readonly onEdit: () => void; rereadAt: number }>();
  readonly #writes = new Mutex();
  readonly #unwritten = new Set<string>();
  #polling: AbortScope | undefined;

  constructor(store: CheckpointStore, scope: string, pollMs: number) {
    this.#store = store;
    this.#key = `edits/${keySegment(scope)}`;
    this.#pollMs = pollMs;
  }

  /** Calls `onEdit` whenever the id's root may have been edited, until the signal is aborted. */
  listen(id: string, onEdit: () => void, signal: AbortSignal): void {
    const listener = { id, onEdit, rereadAt: performance.now() + REREAD_MS * (0.5 + Math.random() / 2) };
    this.#listeners.add(listener);
    if (!this.#polling) void this.#keepPolling((this.#polling = new AbortScope()).signal);
    onAbort(signal, () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size > 0) return;
      this.#polling?.abort();
      this.#polling = undefined;
    });
  }

  /** Call this after the root is written. The ids of calls that come during one write are added together in the next. */
  publish(id: string, context: Context): Promise<void> {
    this.#unwritten.add(id);
    const writing = this.#writes.run(async () => {
      if (!this.#unwritten.has(id)) return;
      const ids = [...this.#unwritten];
      this.#unwritten.clear();
      try {
        await this.#add(new Records(this.#store, context), ids);
      } catch (error) {
        for (const each of ids) this.#unwritten.add(each);
        throw error;
      }
    });
    return abortable(writing, context.signal);
  }

  async #add(records: Records, added: readonly string[]): Promise<void> {
    for (;;) {
      const record = await records.store.get(this.#key);
      const edits = withEdits((await this.#open(records, record)) ?? NO_EDITS, added);
      if (await records.write(this.#key, EDITS, edits, record && { ...record, chunks: 0 })) return;
    }
  }

  async #keepPolling(signal: AbortSignal): Promise<void> {
    // A failure of the store is reported by the calls that depend on it.
    const records = new Records(this.#store, { signal, notify() {} });
    let last: { revision: string | undefined; edits: Edits | undefined } = { revision: undefined, edits: NO_EDITS };
    for (;;) {
      // A paused subscription must not keep the process alive.
      await sleep(this.#pollMs, signal, { ref: false });
      if (signal.aborted) return;
      try {
        this.#rereadDue();
        // With `get`, each poll of a MongoDB store would write to its oplog.
        const record = await records.store.peek(this.#key);
        if (record?.revision === last.revision) continue;
        const edits = await this.#open(records, record).catch(() => undefined);
        const edited = editedSince(last.edits, edits);
        last = { revision: record?.revision, edits };
        for (const { id, onEdit } of this.#listeners) if (edited === 'all' || edited.includes(id)) onEdit();
      } catch {
        continue;
      }
    }
  }

  #rereadDue(): void {
    const now = performance.now();
    for (const listener of this.#listeners) {
      if (listener.rereadAt > now) continue;
      listener.rereadAt = now + REREAD_MS;
      listener.onEdit();
    }
  }

  /** A damaged record counts as missing, since it holds nothing that the roots do not. */
  async #open(records: Records, record: StoreRecord | undefined): Promise<Edits | undefined> {
    try {
      return record && (await records.open(record, EDITS))?.value;
    } catch (error) {
      if (isTailraceError(error, 'CORRUPT_RECORD') && !isNewerFormat(error)) return undefined;
      throw error;
    }
  }
}
