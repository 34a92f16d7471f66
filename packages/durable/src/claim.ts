import { hostname } from 'node:os';
import { Peers, TailraceError, type FeedRequest, type Position } from '@tailrace/core';
import { AbortScope, corruptRecord, quote, sleep, type Stored } from '@tailrace/core/internal';
import { inGeneration, positionOf, SEAL_MS, type Checkpoint, type Root } from './formats.js';
import type { Ledger } from './ledger.js';
import { lossOf } from './loss/judge.js';
import type { Recovery } from './loss/recovery.js';
import { takeoversAfter } from './takeovers.js';

const SEAL_LOOK_MS = 50;
const DISLODGE_EVERY_MS = 500;

export interface Claim {
  readonly checkpoint: Stored<Checkpoint>;
  readonly root: Root;
  readonly start: Position;
}

/**
 * Stamps a higher fence on the partition's checkpoint before reading, so that an earlier owner's next save fails.
 *
 * Under a lease it gives `undefined` if another member still holds the partition, or if the generation is no longer the
 * request's. That member is asked after the checkpoint is read, and the stamp is conditional on that read. So a process
 * that was frozen at any point in here cannot take a partition from an owner that is alive.
 */
export async function claim(ledger: Ledger, recovery: Recovery, request: FeedRequest): Promise<Claim | undefined> {
  const { partition, lease } = request;
  let sealedSince: { revision: string; at: number } | undefined;
  for (;;) {
    const { root, checkpoint: previous } = await recovery.partition(partition.index);
    if (lossOf(root)) throw await recovery.failure(root);
    if (previous && previous.value.generation > root.generation) {
      throw corruptRecord(previous.key, 'it is newer than its root record, as after a partial restore');
    }
    if (!lease && root.partitions > 1) {
      const message = `${quote(root.id)} has ${root.partitions} partitions, which this feed cannot share.`;
      throw new TailraceError('MISSING_CAPABILITY', `${message} ${Peers.advice}`);
    }
    if (lease && root.generation !== request.generation) return undefined;
    const holder = previous?.value.member;
    if (lease && holder !== undefined && holder !== lease.member && (await lease.isHeldBy(holder))) return undefined;

    // Rewriting the root makes the operation that sealed it begin again, unless it has already won.
    if (previous?.value.sealed && previous.value.generation === root.generation) {
      if (sealedSince?.revision !== previous.revision)
        sealedSince = { revision: previous.revision, at: performance.now() };
      if (performance.now() < sealedSince.at + (previous.value.sealedMs ?? SEAL_MS.usual)) {
        await sleep(SEAL_LOOK_MS, request.draining);
        request.draining.throwIfAborted();
        continue;
      }
      const { root: now } = await ledger.readRoot();
      if (now?.value.generation !== root.generation || !(await ledger.writeRoot(now.value, now))) continue;
    }

    const stamp: Checkpoint = {
      generation: root.generation,
      fence: Math.max(request.fence, root.fence + 1, (previous?.value.fence ?? 0) + 1),
      position: inGeneration(root, previous?.value)?.position,
      takeovers: takeoversAfter(root, previous?.value),
      owner: `${hostname()}:${process.pid}`,
      member: lease?.member,
      transactional: request.needs?.transactions || undefined,
      sealed: undefined,
      sealedMs: undefined,
      provisional: undefined,
      estimated: undefined,
      partitions: root.partitions,
    };
    const checkpoint = await stampOver(ledger, request, stamp, previous);
    if (!checkpoint) continue;

    // A reset or a forget between the read and the stamp may have found no checkpoint to rewrite.
    const after = await ledger.readRoot();
    if (after.root?.value.generation === root.generation) {
      recovery.known.noteCheckpoint(partition.index, checkpoint.value, true);
      return { checkpoint, root, start: positionOf(root, stamp) };
    }
    if (after.tombstone) await ledger.records.remove(checkpoint);
  }
}

async function stampOver(
  ledger: Ledger,
  { partition, notify }: FeedRequest,
  stamp: Checkpoint,
  previous: Stored<Checkpoint> | undefined,
) {
  if (!previous?.value.transactional) {
    // The store must learn that the key changes hands, since what it had noted for the next owner may have been deleted.
    if (stamp.transactional) await ledger.records.store.endTransactions(ledger.keys.checkpoint(partition.index));
    return ledger.writeCheckpoint(partition.index, stamp, previous);
  }
  notify({ type: 'transaction-waiting' });
  try {
    await ledger.dislodge(previous);
    using writing = new AbortScope();
    const written = ledger.writeCheckpoint(partition.index, stamp, previous).finally(() => writing.abort());
    const [checkpoint] = await Promise.all([written, keepDislodging(ledger, previous, writing.signal)]);
    return checkpoint;
  } finally {
    notify({ type: 'transaction-waited' });
  }
}

/** The last owner may begin one more transaction before it is fenced, and freeze in that one. */
async function keepDislodging(ledger: Ledger, checkpoint: Stored<Checkpoint>, done: AbortSignal): Promise<void> {
  for (;;) {
    await sleep(DISLODGE_EVERY_MS, done);
    if (done.aborted) return;
    await ledger.dislodge(checkpoint);
  }
}

/** Finds out why a save failed. Returns if it was a reset, whose generation the run should adopt. */
export async function explainConflict(recovery: Recovery, request: FeedRequest, { checkpoint }: Claim): Promise<void> {
  const { root, checkpoint: stored } = await recovery.partition(request.partition.index);
  const now = stored?.value;
  const overtaken = now !== undefined && now.fence > checkpoint.value.fence;
  if ((root.generation > checkpoint.value.generation || now?.sealed) && !overtaken) return;
  throw new TailraceError(
    'CHECKPOINT_CONFLICT',
    `${now?.owner ? `The process ${quote(now.owner)}` : 'Another process'} has taken over ${quote(request.id)}, ` +
      `so this one may store no more. Several processes can share an id: ${Peers.advice}`,
  );
}
