import { Backfills, requireCapability } from '@tailrace/core';
import type { BackfillProgress, BackfillQueue, Capable, Position, TailraceError } from '@tailrace/core';
import { progressOf, type Checkpoint, type Root } from '../formats.js';
import type { RunControls } from './root-controls.js';
import { nextBackfill } from './stored-backfills.js';

/** The backfills that a partition still has to do, from the root's list and the partition's stored progress. */
export class PartitionBackfills implements BackfillQueue, Disposable {
  readonly #inner: Capable;
  readonly #controls: RunControls | undefined;
  readonly #root: Root;
  readonly #listeners = new Set<() => void>();
  readonly #unlisten: (() => void) | undefined;
  #progress: BackfillProgress | undefined;

  /** A run that no `prepare` of this feed has preceded has no controls, and so no backfills. */
  constructor(inner: Capable, controls: RunControls | undefined, root: Root, checkpoint: Checkpoint) {
    this.#inner = inner;
    this.#controls = controls;
    this.#root = root;
    this.#unlisten = controls?.watch.listen(() => this.#tell());
    // The last owner may have ended between storing its progress and storing the outcome.
    this.stored(checkpoint);
    this.#tell();
  }

  next(): ReturnType<BackfillQueue['next']> {
    return nextBackfill(this.#controls?.watch.backfills ?? [], this.#progress);
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  isCancelled(id: string): boolean {
    return this.#controls?.watch.backfills.find((each) => each.id === id)?.outcome?.state === 'cancelled';
  }

  fail(id: string, { code, message }: TailraceError): void {
    this.#controls?.endBackfills({ id, state: 'failed', error: message.replace(`${code}: `, '') });
  }

  /** A backfill's progress is stored apart, so that a release which knows of no backfills can still read the position. */
  readonly fieldsOf = (position: Position): Pick<Checkpoint, 'position' | 'backfill'> => {
    const split = this.#inner.capability(Backfills)?.split(position);
    if (!split) return { position };
    return { position: split.position, backfill: { divided: this.#root.divided ?? 0, ...split.progress } };
  };

  /** Call this after each write of the checkpoint. */
  stored(checkpoint: Checkpoint): void {
    const last = this.#progress;
    const progress = (this.#progress = progressOf(this.#root, checkpoint));
    const isNewlyDone =
      progress && progress.state === undefined && (last?.id !== progress.id || last.state !== undefined);
    if (!isNewlyDone) return;
    if (this.#controls?.watch.backfills.some(({ id, outcome }) => id === progress.id && !outcome))
      this.#controls.endBackfills();
    this.#tell();
  }

  [Symbol.dispose](): void {
    this.#unlisten?.();
  }

  #tell(): void {
    for (const listener of this.#listeners) listener();
    const next = this.next();
    if (!next) return;
    // Another process may have stored a backfill that this feed cannot run, and `caughtUp` would wait for it for ever.
    try {
      requireCapability(this.#inner, Backfills, "The subscriber's backfill");
    } catch (error) {
      this.fail(next.backfill.id, error as TailraceError);
    }
  }
}
