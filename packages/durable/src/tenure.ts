import { AbortScope, capabilities, offer, onAbort, Parking, Transactions } from '@tailrace/core';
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
import type { Claim } from './claim.js';
import { shelfOf } from './formats.js';
import type { Ledger } from './ledger.js';
import { LetterRecords } from './letters/letter-records.js';
import { OwnLetters } from './letters/own-letters.js';
import { parkingOf } from './letters/parking.js';
import { CONFLICT, Pen } from './pen.js';
import { Saver, type Pace } from './saver.js';
import { transactionalOf, transactionsOf } from './transactions.js';

/** For the last save once the deadline for stopping has passed, and for letting go with nothing to save. */
const GRACE_MS = 1000;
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

/** Runs the inner feed for as long as a claim holds, storing what is acknowledged. `'lost'`: a save was refused. */
export async function tenure(stack: Stack, claim: Claim, request: FeedRequest, consume: Consume) {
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
  const pen = new Pen(ledger, stack.positions, claim.checkpoint, ({ position }) => {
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
    const positions = stack.ledger({ ...request, signal }).readPositions(root);
    return positions.catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
  }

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
  } finally {
    finished.abort();
    if (saver.unsaved === undefined) writing.abortAfter(GRACE_MS, tooLate);
    else if (!request.draining.aborted) writing.abortAfter(AFTER_FAILURE_MS, tooLate);
    await saving;
    const error =
      refusal ??
      (await pen
        .write({ ...NOBODY, position: saver.unsaved, ...(!request.signal.aborted && { transactional: undefined }) })
        .catch((error: unknown) => error));
    const adopting = error === CONFLICT && (request.lease !== undefined || !request.draining.aborted);
    if (error !== undefined && saver.unsaved !== undefined && !adopting) {
      request.notify({ type: 'checkpoint-unsaved', error: error === CONFLICT ? changedElsewhere() : error });
    }
  }

  if (refusal === undefined || request.draining.aborted) return 'ended';
  if (refusal === CONFLICT) return 'lost';
  throw refusal;
}

const tooLate = () => new Error('the store did not answer in time');
const changedElsewhere = () => new Error('another process has taken over, reset or forgotten the subscription');
