// A reset, a repartition, a forget and a wider definition each take effect by one write of the root. They seal the
// checkpoints first:
//
//   seal each checkpoint ──▶ write the root ──▶ tidy up
//
// Sealing rewrites a checkpoint, which makes its owner's next save fail. So no owner continues unaware of a new root.
// If the operation is interrupted before it writes the root, the owner waits a little and then claims its partition
// back. That claim first rewrites the root, so an operation that was only slow fails its own write of the root, and
// starts again.
import { mapInBatches, type Stored } from '@tailrace/core/internal';
import { inGeneration, SEAL_MS, type Checkpoint, type Root } from './formats.js';
import type { SubscriptionRecords } from './subscription-records.js';

/**
 * `attempt` counts from 0. Each further attempt makes owners wait twice as long, so that the operation can finish on a
 * slow store.
 */
export async function seal(
  records: SubscriptionRecords,
  root: Root,
  index: number,
  attempt: number,
): Promise<Stored<Checkpoint>> {
  const sealedMs = attempt === 0 ? undefined : Math.min(SEAL_MS.usual * 2 ** attempt, SEAL_MS.longest);
  for (;;) {
    const previous = await records.readCheckpoint(index);
    // The root has been replaced, so the caller's write of the root will fail anyway.
    if (previous && previous.value.generation > root.generation) return previous;
    const { position, takeovers } = inGeneration(root, previous?.value) ?? {};
    const fields = { generation: root.generation, fence: previous?.value.fence ?? 0, position, takeovers };
    await records.endOpenTransaction(previous);
    const sealed = await records.writeCheckpoint(index, { ...fields, sealed: true, sealedMs }, previous);
    if (sealed) return sealed;
  }
}

export function sealAll(records: SubscriptionRecords, root: Root, attempt: number): Promise<Stored<Checkpoint>[]> {
  return records.eachPartition(root, (index) => seal(records, root, index, attempt));
}

/**
 * Spares the next owners their wait, after an operation that has kept the generation. `sealed` holds what it has written.
 * A seal that another operation has written since is left as it is.
 */
export async function unsealAll(records: SubscriptionRecords, sealed: readonly Stored<Checkpoint>[]): Promise<void> {
  await mapInBatches(sealed, (stored) =>
    records.replaceCheckpoint(stored.key, { ...stored.value, sealed: undefined, sealedMs: undefined }, stored),
  );
}
