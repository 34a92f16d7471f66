// Runs a partition from its claim to its release: it reads the inner feed, and stores the positions that the model
// acknowledges.

import { capabilities, isTailraceError, offer, Parking, Transactions } from '@tailrace/core';
import type {
  ChangeReader,
  CheckpointStore,
  Consume,
  Context,
  Definition,
  Layer,
  Offer,
  Position,
  ResumePoint,
  RunContext,
} from '@tailrace/core';
import { AbortScope, onAbort } from '@tailrace/core/internal';
import { CheckpointSaver } from './checkpoint-saver.js';
import { CheckpointWriter, CONFLICT } from './checkpoint-writer.js';
import type { Claim } from './claim.js';
import { PartitionBackfills } from './controls/partition-backfills.js';
import type { RunControls } from './controls/root-controls.js';
import { pageListOf, positionOf, type Checkpoint } from './formats.js';
import { LetterRecords } from './letters/letter-records.js';
import { parkingOf } from './letters/parking.js';
import { PartitionLetters } from './letters/partition-letters.js';
import { restorationOf } from './loss/detect.js';
import type { KnownRecords } from './loss/known-records.js';
import { Recovery } from './loss/recovery.js';
import type { SaveSchedule } from './save-schedule.js';
import type { SubscriptionRecords } from './subscription-records.js';
import { transactionalOf, transactionsOf } from './transactions.js';

/**
 * The time allowed for the last write once the stop timeout has passed, and for a release that has no position to save.
 */
const GRACE_MS = 1000;
/** The time allowed for restoring lost records once the partition is lost or the stop timeout has passed. */
const RESTORE_MS = 3000;
/** The time allowed for the last write of a run that has failed, since no stop timeout applies then. */
const AFTER_FAILURE_MS = 10_000;

export interface DurableDependencies {
  readonly inner: Layer;
  readonly store: CheckpointStore;
  readonly schedule: SaveSchedule;
  /** Calls through the returned records are aborted with the context's signal. */
  readonly recordsOf: (id: string, context: Context) => SubscriptionRecords;
}

/** One run of the `durable` layer. */
export interface PartitionRun {
  readonly definition: Definition;
  readonly resumePoint: ResumePoint;
  readonly context: RunContext;
  readonly consume: Consume;
  readonly known: KnownRecords;
  readonly controls: RunControls | undefined;
}

/** `lost`: the store has refused a save. `restored`: the store had lost the checkpoint, which is now stored again. */
type Outcome = 'ended' | 'lost' | 'restored';

export async function runOwnedPartition(
  dependencies: DurableDependencies,
  run: PartitionRun,
  claim: Claim,
): Promise<Outcome> {
  using partition = new OwnedPartition(dependencies, run, claim);
  return await partition.run();
}

class OwnedPartition implements Disposable {
  readonly #dependencies: DurableDependencies;
  readonly #run: PartitionRun;
  readonly #claim: Claim;
  readonly #index: number;
  /** These two are the inner run's `draining` and `signal`. They are also aborted when a write fails. */
  readonly #draining: AbortScope;
  readonly #lost: AbortScope;
  /**
   * Aborts the writes. It is aborted later than the run's own signal, so that the last position can still be stored.
   */
  readonly #writing = new AbortScope();
  readonly #records: SubscriptionRecords;
  readonly #saver: CheckpointSaver;
  readonly #writer: CheckpointWriter;
  readonly #backfills: PartitionBackfills;
  /** Why the first write failed: `CONFLICT`, or an error. */
  #writeFailure: unknown;

  constructor(dependencies: DurableDependencies, run: PartitionRun, claim: Claim) {
    const { draining, signal, lease } = run.context;
    this.#dependencies = dependencies;
    this.#run = run;
    this.#claim = claim;
    this.#index = run.resumePoint.partition.index;
    this.#draining = new AbortScope(draining);
    this.#lost = new AbortScope(signal);
    onAbort(signal, () => this.#writing.abortAfter(GRACE_MS, tooLate));
    this.#records = this.#recordsUntil(this.#writing.signal);
    this.#backfills = new PartitionBackfills(dependencies.inner, run.controls, claim.root, claim.checkpoint.value);
    const { fieldsOf } = this.#backfills;
    const isWanted = (position: Position) => lease?.isAwaited() || 'backfill' in fieldsOf(position);
    this.#saver = new CheckpointSaver(claim.start, dependencies.schedule, this.#records.positions, isWanted);
    this.#writer = new CheckpointWriter(this.#records, claim.checkpoint, { fieldsOf, onWritten: this.#onWritten });
  }

  async run(): Promise<Outcome> {
    const { draining } = this.#run.context;
    using reading = new AbortScope();
    const save = (position: Position) => this.#writer.write({ position });
    const saving = this.#saver.keepSaving(save, reading.signal).catch(this.#onWriteFailure);
    const failure = await this.#read().catch((error: unknown) => ({ error }));

    reading.abort();
    if (this.#saver.unsaved === undefined) this.#writing.abortAfter(GRACE_MS, tooLate);
    else if (!draining.aborted) this.#writing.abortAfter(AFTER_FAILURE_MS, tooLate);
    await saving;
    const wasRestored = await this.#release();

    if (failure) throw failure.error;
    if (this.#writeFailure === undefined || draining.aborted) return 'ended';
    if (wasRestored) return 'restored';
    if (this.#writeFailure === CONFLICT) return 'lost';
    throw this.#writeFailure;
  }

  [Symbol.dispose](): void {
    for (const scope of [this.#writing, this.#lost, this.#draining]) scope.abort();
    this.#backfills[Symbol.dispose]();
  }

  /** Runs the inner feed from the stored position. */
  async #read(): Promise<void> {
    const { definition, consume } = this.#run;
    const context: RunContext = {
      ...this.#run.context,
      draining: this.#draining.signal,
      signal: this.#lost.signal,
      exchangePositions: (position) => this.#exchangePositions(position),
      storeSoon: (position) => this.#saver.storeSoon(position, this.#draining.signal),
      backfills: this.#backfills,
    };
    const { offers, parkedThrough } = (await this.#openLetters(context)) ?? {};
    if (!offers) return;
    const resumePoint = { ...this.#storedResumePoint(), parkedThrough };
    await this.#dependencies.inner.run(definition, resumePoint, context, (reader) =>
      consume(this.#withSaves(reader, offers)),
    );
  }

  #storedResumePoint(): ResumePoint {
    const { root, start, checkpoint } = this.#claim;
    const { generation, fence } = checkpoint.value;
    const isAhead = (position: Position) => this.#records.positions.compare(position, start) > 0;
    const handled = root.handled?.filter((reached) => reached.some(isAhead));
    return { ...this.#run.resumePoint, position: start, origin: root.origin ?? root.start, handled, generation, fence };
  }

  #withSaves(reader: ChangeReader, offers: readonly Offer[]): ChangeReader {
    const saver = this.#saver;
    const { signal } = this.#lost;
    return {
      ...reader,
      capability: capabilities(offers, reader),
      generation: this.#claim.checkpoint.value.generation,
      items: saver.observe(reader.items),
      ack(position) {
        if (signal.aborted) return;
        saver.ack(position);
        reader.ack(position);
      },
    };
  }

  /**
   * Reads the list of dead letters, and makes the reader's `Parking` and `Transactions` capabilities. Returns `undefined`
   * if the partition has been lost meanwhile.
   */
  async #openLetters(context: RunContext): Promise<{ offers: Offer[]; parkedThrough: string | undefined } | undefined> {
    const { inner, store, schedule } = this.#dependencies;
    const { root, checkpoint } = this.#claim;
    const [index, writer, guard] = [this.#index, this.#writer, this.#guard];
    const recordsUntilDrain = this.#recordsUntil(context.draining);
    const letterRecords = new LetterRecords(recordsUntilDrain);
    const pages = await letterRecords.readPages(pageListOf(root, index, checkpoint.value));
    if (!pages) {
      if ((await recordsUntilDrain.readCheckpoint(index))?.revision === checkpoint.revision)
        throw letterRecords.missingPage(index);
      this.#onWriteFailure(CONFLICT);
      return undefined;
    }
    const letters = new PartitionLetters({ records: this.#records, writer, source: inner, root, index }, pages);
    const parking = offer(
      Parking,
      parkingOf({ letters, records: recordsUntilDrain, guard, store, everyMs: schedule.everyMs }, context),
    );
    const { parkedThrough } = letters;
    if (!this.#run.definition.needs?.transactions) return { offers: [parking], parkedThrough };
    const transactions = transactionsOf({ store: transactionalOf(store), writer, letters, guard }, context);
    return { offers: [parking, offer(Transactions, transactions)], parkedThrough };
  }

  /** Stores the last position and gives up the partition, in one write. Returns whether it had to restore records. */
  async #release(): Promise<boolean> {
    const { context, known } = this.#run;
    const saver = this.#saver;
    // After an abort a transaction may still be open, so the checkpoint stays marked for the next owner.
    const transactions = context.signal.aborted ? {} : { transactional: undefined };
    const release = { owner: undefined, member: undefined, position: saver.unsaved, ...transactions };
    const error = this.#writeFailure ?? (await this.#writer.write(release).catch((error: unknown) => error));
    if (error === undefined) return false;

    const { checkpoint } = this.#writer;
    const reached = saver.unsaved && this.#backfills.fieldsOf(saver.unsaved).position;
    known.noteUnreleased(this.#index, checkpoint, reached ?? positionOf(this.#claim.root, checkpoint));
    // If the store has lost everything, the first sign may be a missing dead letter, which is reported as a damaged
    // record.
    const wasRestored = (error === CONFLICT || isTailraceError(error, 'CORRUPT_RECORD')) && (await this.#restore());
    // After a takeover or a reset, another run continues from what is stored, so the refused save needs no notice.
    const isSuperseded = error === CONFLICT && (context.lease !== undefined || !context.draining.aborted);
    if (saver.unsaved !== undefined && !isSuperseded && !wasRestored) {
      context.notify({ type: 'checkpoint-unsaved', error: error === CONFLICT ? changedElsewhere() : error });
    }
    return wasRestored;
  }

  /**
   * Restores the checkpoint if the store has lost it, and returns whether it had. This runs even during a stop, since
   * there is no later chance.
   */
  async #restore(): Promise<boolean> {
    using restoring = new AbortScope();
    const unregister = onAbort(this.#run.context.signal, () => restoring.abortAfter(RESTORE_MS));
    // An error here will also fail the next claim, which reports it.
    return await this.#recoveryUntil(restoring.signal)
      .restoreUnreleased()
      .catch(() => false)
      .finally(unregister);
  }

  async #exchangePositions(position: Position): Promise<Position[] | undefined> {
    const { signal } = this.#draining;
    const { root } = this.#claim;
    await this.#saver.saved(position, signal);
    try {
      if (restorationOf(root) === undefined) return await this.#recordsUntil(signal).readPositions(root);
      // After the store has lost records, a partition that has finished its scan looks as if it had not begun, so wait
      // for its owner to save.
      const checkpoints = await this.#recoveryUntil(signal).partitions(root);
      return checkpoints.map((checkpoint) => positionOf(root, checkpoint));
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  }

  readonly #onWritten = (checkpoint: Checkpoint, position: Position | undefined): void => {
    const { known, context } = this.#run;
    known.noteCheckpoint(this.#index, checkpoint, checkpoint.owner !== undefined);
    if (position !== undefined && this.#saver.stored(position)) context.notify({ type: 'checkpoint-saved', position });
    this.#backfills.stored(checkpoint);
  };

  /** An owner that cannot write must stop delivering at once. */
  readonly #onWriteFailure = (error: unknown): void => {
    this.#writeFailure ??= error;
    this.#draining.abort();
    this.#lost.abort();
  };

  /**
   * Wraps the store calls that a model causes. If one fails, the ownership ends, and the model sees only that its
   * reader has been aborted.
   */
  readonly #guard = <T>(call: Promise<T>): Promise<T> =>
    call.catch((error: unknown) => {
      this.#onWriteFailure(error);
      throw this.#lost.signal.reason;
    });

  #recordsUntil(signal: AbortSignal): SubscriptionRecords {
    return this.#dependencies.recordsOf(this.#run.definition.id, { signal, notify: this.#run.context.notify });
  }

  #recoveryUntil(signal: AbortSignal): Recovery {
    const { definition, resumePoint, context, known } = this.#run;
    const subscription = { definition, generation: resumePoint.generation, known };
    return new Recovery(this.#recordsUntil(signal), subscription, { ...context, signal });
  }
}

const tooLate = () => new Error('the store did not answer in time');
const changedElsewhere = () => new Error('another process has taken over, reset or forgotten the subscription');
