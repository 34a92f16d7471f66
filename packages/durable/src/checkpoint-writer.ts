import type { Position } from '@tailrace/core';
import { Mutex, type Staged, type Stored } from '@tailrace/core/internal';
import { CHECKPOINT, type Checkpoint } from './formats.js';
import type { SubscriptionRecords } from './subscription-records.js';

/** Thrown when the checkpoint is no longer this owner's. */
export const CONFLICT = Symbol('conflict');

export type CheckpointFields = Partial<Omit<Checkpoint, 'generation' | 'fence'>>;

export interface WriterOptions {
  /** The fields that store a position. That of a backfill becomes the stream's position and the backfill's progress. */
  readonly fieldsOf: (position: Position) => Pick<Checkpoint, 'position' | 'backfill'>;
  /** `position` is the one that the checkpoint stores, as the reader gave it. */
  readonly onWritten: (checkpoint: Checkpoint, position: Position | undefined) => void;
}

/**
 * Runs a transaction that also writes the checkpoint. It gets the record from `stage`, and puts it if its revision is
 * still `expected`.
 */
export type Transact = (
  stage: (fields: CheckpointFields) => Promise<Staged<Checkpoint>>,
  expected: string,
) => Promise<void>;

/**
 * Makes an owner's writes to its checkpoint, one at a time. Each write is conditional on the revision of the one
 * before, so it fails once another process has written. That is what fences an old owner.
 */
export class CheckpointWriter {
  readonly #records: SubscriptionRecords;
  readonly #options: WriterOptions;
  /** For each value that `#with` has made, its position as the reader gave it. */
  readonly #positions = new WeakMap<Checkpoint, Position | undefined>();
  readonly #mutex = new Mutex();
  #checkpoint: Stored<Checkpoint>;

  constructor(records: SubscriptionRecords, claimed: Stored<Checkpoint>, options: WriterOptions) {
    this.#records = records;
    this.#checkpoint = claimed;
    this.#options = options;
    this.#positions.set(claimed.value, claimed.value.position);
  }

  /** The checkpoint as it was last written. */
  get checkpoint(): Checkpoint {
    return this.#checkpoint.value;
  }

  get key(): string {
    return this.#checkpoint.key;
  }

  write(fields: CheckpointFields): Promise<void> {
    return this.#mutex.run(() => this.#write(fields));
  }

  /**
   * Writes the checkpoint in a transaction. Returns the transaction's error if nothing was committed. It throws only an
   * error that ends the ownership.
   */
  writeIn(transact: Transact): Promise<{ error: unknown } | undefined> {
    return this.#mutex.run(async () => {
      const records = this.#records;
      const previous = this.#checkpoint;
      let staged: Staged<Checkpoint> | undefined;
      const stage = async (fields: CheckpointFields) =>
        (staged = await records.stage(this.key, CHECKPOINT, this.#with(fields)));
      const failure = await transact(stage, previous.revision).then(
        () => undefined,
        (error: unknown) => ({ error }),
      );
      if (!staged) return failure;

      if (failure) {
        // A failed transaction may still have committed, or may commit later. Rewriting the old value settles that:
        // both writes expect the same revision, so only one of them can succeed.
        const rewritten = await records.replaceCheckpoint(this.key, previous.value, previous);
        if (rewritten) {
          this.#checkpoint = rewritten;
          await records.removeChunks(staged.stored);
          return failure;
        }
        if ((await records.revisionOf(this.key))?.revision !== staged.stored.revision) throw CONFLICT;
      }
      this.#noteWritten(staged.stored);
      await records.removeChunks(previous);
      return undefined;
    });
  }

  async #write(fields: CheckpointFields): Promise<void> {
    const written = await this.#records.replaceCheckpoint(this.key, this.#with(fields), this.#checkpoint);
    if (!written) throw CONFLICT;
    this.#noteWritten(written);
  }

  #noteWritten(checkpoint: Stored<Checkpoint>): void {
    this.#checkpoint = checkpoint;
    this.#options.onWritten(checkpoint.value, this.#positions.get(checkpoint.value));
  }

  /**
   * The checkpoint with these fields. The position never moves back, though a save may have waited behind a transaction
   * that stored a later one.
   */
  #with({ position, ...fields }: CheckpointFields): Checkpoint {
    const { value } = this.#checkpoint;
    const last = this.#positions.get(value);
    const moves = position !== undefined && (!last || this.#records.positions.compare(position, last) > 0);
    const next = { ...value, ...fields, ...(moves && { takeovers: undefined, ...this.#options.fieldsOf(position) }) };
    this.#positions.set(next, moves ? position : last);
    return next;
  }
}
