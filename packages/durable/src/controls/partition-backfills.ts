import type { BackfillProgress, BackfillQueue, TailraceError } from '@tailrace/core';
import type { RootWatch } from './root-watch.js';
import { nextBackfill, type withOutcomes } from './stored-backfills.js';

/** Stores the outcomes that are due, and this one if it is given. It never rejects. */
export type EndBackfills = (ending?: Parameters<typeof withOutcomes>[2]) => void;

/** The backfills that a partition still has to do, from the root's list and the partition's stored progress. */
export class PartitionBackfills implements BackfillQueue, Disposable {
  readonly #watch: RootWatch;
  readonly #end: EndBackfills;
  readonly #listeners = new Set<() => void>();
  readonly #unlisten: () => void;
  #progress: BackfillProgress | undefined;

  constructor(watch: RootWatch, progress: BackfillProgress | undefined, end: EndBackfills) {
    this.#watch = watch;
    this.#end = end;
    this.#unlisten = watch.listen(() => this.#tell());
    // The last owner may have ended between storing its progress and storing the outcome.
    this.stored(progress);
  }

  next(): ReturnType<BackfillQueue['next']> {
    return nextBackfill(this.#watch.backfills, this.#progress);
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  fail(id: string, { message }: TailraceError): void {
    this.#end({ id, state: 'failed', error: message });
  }

  /** Call this after each write of the checkpoint. */
  stored(progress: BackfillProgress | undefined): void {
    const last = this.#progress;
    this.#progress = progress;
    const isNewlyDone =
      progress && progress.state === undefined && (last?.id !== progress.id || last.state !== undefined);
    if (!isNewlyDone) return;
    if (this.#watch.backfills.some(({ id, outcome }) => id === progress.id && !outcome)) this.#end();
    this.#tell();
  }

  [Symbol.dispose](): void {
    this.#unlisten();
  }

  #tell(): void {
    for (const listener of this.#listeners) listener();
  }
}
