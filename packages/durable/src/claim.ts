import { hostname } from 'node:os';
import { corruptRecord, quote, TailraceError, type FeedRequest, type Position, type Stored } from '@tailrace/core';
import { positionOf, type Checkpoint, type Root } from './formats.js';
import type { Ledger } from './ledger.js';

export interface Claim {
  readonly checkpoint: Stored<Checkpoint>;
  readonly start: Position;
  readonly origin: Position;
}

/** Stamps a higher fence on the partition's checkpoint before reading, so that an earlier owner's next save fails. */
export async function claim(ledger: Ledger, request: FeedRequest): Promise<Claim> {
  const { index } = request.partition;
  for (;;) {
    const previous = await ledger.readCheckpoint(index);
    const root = await currentRoot(ledger, request);
    if (previous && previous.value.generation > root.generation) {
      throw corruptRecord(previous.key, 'it is newer than its root record, as after a partial restore');
    }
    const stamp = {
      generation: root.generation,
      fence: Math.max(request.fence, root.fence + 1, (previous?.value.fence ?? 0) + 1),
      position: previous?.value.generation === root.generation ? previous.value.position : undefined,
      owner: `${hostname()}:${process.pid}`,
    };
    const checkpoint = await ledger.writeCheckpoint(index, stamp, previous);
    if (!checkpoint) continue;

    // A reset or a forget between the read and the stamp may have found no checkpoint to rewrite.
    const after = await ledger.readRoot();
    if (after.root?.value.generation === root.generation)
      return { checkpoint, start: positionOf(root, stamp), origin: root.start };
    if (!after.root) await ledger.records.remove(checkpoint);
  }
}

/** Finds out why a save failed. Returns if it was a reset, whose generation the run should adopt. */
export async function explainConflict(ledger: Ledger, request: FeedRequest, { checkpoint }: Claim): Promise<void> {
  const root = await currentRoot(ledger, request);
  const now = (await ledger.readCheckpoint(request.partition.index))?.value;
  const overtaken = now !== undefined && now.fence > checkpoint.value.fence;
  if (root.generation > checkpoint.value.generation && !overtaken) return;
  throw new TailraceError(
    'CHECKPOINT_CONFLICT',
    `${now?.owner ? `The process ${quote(now.owner)}` : 'Another process'} has taken over ${quote(request.id)}, ` +
      'so this one may store no more. Run one process for each id, or subscribe with durable: false.',
  );
}

async function currentRoot(ledger: Ledger, { id, generation }: FeedRequest): Promise<Root> {
  const root = (await ledger.readRoot()).root?.value;
  if (root && root.since <= (generation ?? Infinity)) return root;
  throw new TailraceError('FORGOTTEN', `${quote(id)} has been forgotten. Subscribe again to start it afresh.`);
}
