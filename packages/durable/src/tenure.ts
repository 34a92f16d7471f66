import {
  AbortScope,
  onAbort,
  type AdminRequest,
  type Consume,
  type Feed,
  type FeedRequest,
  type Position,
  type Positions,
} from '@tailrace/core';
import type { Claim } from './claim.js';
import type { Checkpoint } from './formats.js';
import type { Ledger } from './ledger.js';
import { Saver, type Pace } from './saver.js';

/** For the last save once the deadline for stopping has passed, and for letting go with nothing to save. */
const GRACE_MS = 1000;
/** For the last save of a run that failed, where no deadline is running. */
const AFTER_FAILURE_MS = 10_000;

export interface Stack {
  readonly inner: Feed;
  readonly positions: Positions;
  readonly pace: Pace;
  ledger(request: AdminRequest): Ledger;
}

/** The last save lets go of the partition too. */
const NOBODY = { owner: undefined, member: undefined };
const CONFLICT = Symbol('conflict');

/** Runs the inner feed for as long as a claim holds, storing what is acknowledged. `'lost'`: a save was refused. */
export async function tenure(stack: Stack, claim: Claim, request: FeedRequest, consume: Consume) {
  const { index } = request.partition;
  const { generation, fence, owner, member } = claim.checkpoint.value;
  const { root, start } = claim;
  using draining = new AbortScope(request.draining);
  using lost = new AbortScope(request.signal);
  using finished = new AbortScope();
  using writing = new AbortScope();
  onAbort(request.signal, () => writing.abortAfter(GRACE_MS, tooLate));

  const ledger = stack.ledger({ ...request, signal: writing.signal });
  const saver = new Saver(start, stack.pace, stack.positions, () => request.lease?.isAwaited() ?? false);
  let { checkpoint } = claim;
  async function save(position: Position | undefined, by: Pick<Checkpoint, 'owner' | 'member'>): Promise<void> {
    const fields = { generation, fence, ...by, position: position ?? checkpoint.value.position };
    const written = await ledger.writeCheckpoint(index, fields, checkpoint);
    if (!written) throw CONFLICT;
    checkpoint = written;
    if (position !== undefined) request.notify({ type: 'checkpoint-saved', position });
  }

  let refusal: unknown;
  const saving = saver
    .keepSaving((position) => save(position, { owner, member }), finished.signal)
    .catch((error: unknown) => {
      refusal = error;
      draining.abort();
      lost.abort();
    });

  async function meet(position: Position): Promise<Position[] | undefined> {
    const { signal } = draining;
    await saver.saved(position, signal);
    const positions = stack.ledger({ ...request, signal }).readPositions(root);
    return positions.catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)));
  }

  try {
    const handled = root.handled?.filter((each) => each.some((reached) => stack.positions.compare(reached, start) > 0));
    const signals = { draining: draining.signal, signal: lost.signal };
    await stack.inner.run(
      { ...request, ...signals, start, origin: root.origin ?? root.start, handled, generation, fence, meet },
      (reader) =>
        consume({
          ...reader,
          generation,
          items: saver.observe(reader.items),
          ack(position) {
            if (lost.signal.aborted) return;
            saver.ack(position);
            reader.ack(position);
          },
        }),
    );
  } finally {
    finished.abort();
    if (saver.unsaved === undefined) writing.abortAfter(GRACE_MS, tooLate);
    else if (!request.draining.aborted) writing.abortAfter(AFTER_FAILURE_MS, tooLate);
    await saving;
    const error = refusal ?? (await save(saver.unsaved, NOBODY).catch((error: unknown) => error));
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
