// A reset, a repartition and a forget each take effect by one write of the root. They seal the checkpoints first:
//
//   seal each checkpoint ──▶ write the root ──▶ tidy up
//
// A seal makes the owner's next save fail, so no owner goes on unaware of a new root. If the operation is cut off before
// its write of the root, the owner waits a little and then claims its partition back, which first rewrites the root.
// So an operation that was only slow fails in that write, and begins again.
import { inGeneration, SEAL_MS, type Checkpoint, type Root } from './formats.js';
import type { SubscriptionRecords } from './subscription-records.js';

/** `attempt` counts from 0. Each further one asks for twice the time, so that a slow store does not starve it. */
export async function seal(
  records: SubscriptionRecords,
  root: Root,
  index: number,
  attempt: number,
): Promise<Checkpoint> {
  const sealedMs = attempt === 0 ? undefined : Math.min(SEAL_MS.usual * 2 ** attempt, SEAL_MS.longest);
  for (;;) {
    const previous = await records.readCheckpoint(index);
    // The root has been replaced, so the write that follows will fail.
    if (previous && previous.value.generation > root.generation) return previous.value;
    const { position, takeovers } = inGeneration(root, previous?.value) ?? {};
    const fields = { generation: root.generation, fence: previous?.value.fence ?? 0, position, takeovers };
    await records.endOpenTransaction(previous);
    const sealed = await records.writeCheckpoint(index, { ...fields, sealed: true, sealedMs }, previous);
    if (sealed) return sealed.value;
  }
}

export function sealAll(records: SubscriptionRecords, root: Root, attempt: number): Promise<Checkpoint[]> {
  return records.eachPartition(root, (index) => seal(records, root, index, attempt));
}
