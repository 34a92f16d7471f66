import { capabilities, isTailraceError, offer, Parking, Transactions } from '@tailrace/core';
import type {
  AdminRequest,
  CheckpointStore,
  Consume,
  Feed,
  FeedRequest,
  Offer,
  Position,
  Positions,
} from '@tailrace/core';
import { AbortScope, onAbort } from '@tailrace/core/internal';
import type { Claim } from './claim.js';
import { positionOf, shelfOf } from './formats.js';
import type { Ledger } from './ledger.js';
import { LetterRecords } from './letters/letter-records.js';
import { OwnLetters } from './letters/own-letters.js';
import { parkingOf } from './letters/parking.js';
import { restorationOf } from './loss/judge.js';
import type { KnownRecords } from './loss/known-records.js';
import { Recovery } from './loss/recovery.js';
import { CONFLICT, Pen } from './pen.js';
import { Saver, type Pace } from './saver.js';
import { transactionalOf, transactionsOf } from './transactions.js';

/** For the last save once the deadline for stopping has passed, and for letting go with nothing to save. */
const GRACE_MS = 1000;
/** For storing lost records again, once the partition is lost or the deadline for stopping has passed. */
const RESTORE_MS = 3000;
/** For the last save of a run that failed, where no deadline is running. */
const AFTER_FAILURE_MS = 10_000;

export interface Stack {
  readonly inner: Feed;
  readonly store: CheckpointStore;
  readonly positions: Positions;
  readonly pace: Pace;
  ledger(request: AdminRequest): Ledger;
}

/** The last save lets go of the partition too. */
const NOBODY = { owner: undefined, member: undefined };

/**
 * Runs the inner feed for as long as a claim holds, storing what is acknowledged. `'lost'`: a save was refused.
 * `'restored'`: the store had lost the checkpoint, which is stored again.
 */
export async function tenure(stack: Stack, known: KnownRecords, claim: Claim, request: FeedRequest, consume: Consume) {
  const { index } = request.partition;
  const { generation, fence } = claim.checkpoint.value;
  const { root, start } = claim;
  using draining = new AbortScope(request.draining);
  using lost = new AbortScope(request.signal);
  using finished = new AbortScope();
  using writing = new AbortScope();
  onAbort(request.signal, () => writing.abortAfter(GRACE_MS, tooLate));

  const ledger = stack.ledger({ ...request, signal: writing.signal });
  const saver = new Saver(start, stack.pace, stack.positions, () => request.lease?.isAwaited() ?? false);
  const pen = new Pen(ledger, stack.positions, claim.checkpoint, (checkpoint) => {
    const { position } = checkpoint;
    known.noteCheckpoint(index, checkpoint, checkpoint.owner !== undefined);
    if (position !== undefined && saver.stored(position)) request.notify({ type: 'checkpoint-saved', position });
  });

  let refusal: unknown;
  function refuse(error: unknown): void {
    refusal ??= error;
    draining.abort();
    lost.abort();
  }
  const guard = <T>(call: Promise<T>) =>
    call.catch((error: unknown) => {
      refuse(error);
      throw lost.signal.reason;
    });
  const saving = saver.keepSaving((position) => pen.write({ position }), finished.signal).catch(refuse);

  /** Dead letters and transactions. Neither is offered if the partition has been lost meanwhile. */
  async function offersOf(own: FeedRequest): Promise<Offer[] | undefined> {
    const reading = stack.ledger({ ...request, signal: draining.signal });
    const records = new LetterRecords(reading);
    const pages = await records.readPages(shelfOf(root, index, claim.checkpoint.value));
    if (!pages) {
      if ((await reading.readCheckpoint(index))?.revision === claim.checkpoint.revision)
        throw records.missingPage(index);
      refuse(CONFLICT);
      return undefined;
    }
    const letters = new OwnLetters({ ledger, pen, source: stack.inner, root, index }, pages);
    const parking = offer(Parking, parkingOf({ letters, ledger: reading, guard, everyMs: stack.pace.everyMs }, own));
    if (!request.needs?.transactions) return [parking];
    return [
      parking,
      offer(Transactions, transactionsOf({ store: transactionalOf(stack.store), pen, letters, guard }, own)),
    ];
  }

  async function meet(position: Position): Promise<Position[] | undefined> {
    const { signal } = draining;
    await saver.saved(position, signal);
    return readPositions({ ...request, signal }).catch((error: unknown) =>
      signal.aborted ? undefined : Promise.reject(error),
    );
  }

  /** After a loss, a partition that has finished its scan looks as if it had not begun, until its owner has stored it. */
  async function readPositions(own: FeedRequest): Promise<Position[]> {
    if (restorationOf(root) === undefined) return stack.ledger(own).readPositions(root);
    const checkpoints = await new Recovery(stack.ledger(own), own, known, stack.positions).partitions(root);
    return checkpoints.map((checkpoint) => positionOf(root, checkpoint));
  }

  /** Gives whether the store had lost the checkpoint. A process that is stopping gets no later chance to store it. */
  async function restore(): Promise<boolean> {
    using restoring = new AbortScope();
    const unregister = onAbort(request.signal, () => restoring.abortAfter(RESTORE_MS));
    const own = { ...request, signal: restoring.signal };
    // Whatever fails here fails the next claim too, which reports it.
    const recovery = new Recovery(stack.ledger(own), own, known, stack.positions);
    return await recovery
      .restoreUnreleased()
      .catch(() => false)
      .finally(unregister);
  }

  let failure: { error: unknown } | undefined;
  try {
    const handled = root.handled?.filter((each) => each.some((reached) => stack.positions.compare(reached, start) > 0));
    const signals = { draining: draining.signal, signal: lost.signal };
    const own = { ...request, ...signals, start, origin: root.origin ?? root.start, handled, generation, fence, meet };
    const offers = await offersOf(own);
    if (offers) {
      await stack.inner.run(own, (reader) =>
        consume({
          ...reader,
          capability: capabilities(offers, reader),
          generation,
          items: saver.observe(reader.items),
          ack(position) {
            if (lost.signal.aborted) return;
            saver.ack(position);
            reader.ack(position);
          },
        }),
      );
    }
  } catch (error) {
    failure = { error };
  }

  finished.abort();
  if (saver.unsaved === undefined) writing.abortAfter(GRACE_MS, tooLate);
  else if (!request.draining.aborted) writing.abortAfter(AFTER_FAILURE_MS, tooLate);
  await saving;
  const release = { ...NOBODY, position: saver.unsaved, ...(!request.signal.aborted && { transactional: undefined }) };
  const error = refusal ?? (await pen.write(release).catch((error: unknown) => error));
  if (error !== undefined)
    known.noteUnreleased(index, pen.checkpoint, saver.unsaved ?? positionOf(root, pen.checkpoint));
  // A dead letter that has gone with all else shows as a damaged record.
  const wasLost = (error === CONFLICT || isTailraceError(error, 'CORRUPT_RECORD')) && (await restore());
  const adopting = error === CONFLICT && (request.lease !== undefined || !request.draining.aborted);
  if (error !== undefined && saver.unsaved !== undefined && !adopting && !wasLost) {
    request.notify({ type: 'checkpoint-unsaved', error: error === CONFLICT ? changedElsewhere() : error });
  }

  if (failure) throw failure.error;
  if (refusal === undefined || request.draining.aborted) return 'ended';
  if (wasLost) return 'restored';
  if (refusal === CONFLICT) return 'lost';
  throw refusal;
}

const tooLate = () => new Error('the store did not answer in time');
const changedElsewhere = () => new Error('another process has taken over, reset or forgotten the subscription');
