import { randomUUID } from 'node:crypto';
import { isTailraceError } from '@tailrace/core';
import { isNewerFormat, mapInBatches, type Stored } from '@tailrace/core/internal';
import { partitionsAmong, type Tombstone } from './formats.js';
import { seal } from './seal.js';
import type { SubscriptionRecords } from './subscription-records.js';

/**
 * Replaces the root with a tombstone and deletes all else. Each owner's next save then fails, and it finds the
 * tombstone. This is also the way out of damaged records, so it does not need to read them. With nothing stored it still
 * leaves a tombstone, or a running process would take the id for one that the store has lost, and store it again.
 */
export async function forget(records: SubscriptionRecords): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    const record = await records.store.get(records.keys.root);
    const { root, tombstone } = (await unlessDamaged(records.readRoot())) ?? {};
    if (root)
      await records.eachPartition(root.value, (index) => unlessDamaged(seal(records, root.value, index, attempt)));
    const last = (root ?? (await unlessDamaged(records.readCheckpoint(0))))?.value;
    const counts = { generation: (last?.generation ?? 0) + 1, fence: last?.fence ?? 0 };
    const marked =
      tombstone ??
      (await records.writeTombstone(
        { id: records.id, forgotten: true, ...counts, ...(!root && { name: randomUUID() }) },
        root ?? (record && { ...record, chunks: 0 }),
      ));
    if (!marked) continue;
    await sweep(records, marked, root?.value.partitions);
    return;
  }
}

/**
 * Deletes what lies beside a tombstone, which takes over the highest fence first. Returns the tombstone as it then
 * stands, or `undefined` if the id has been subscribed again.
 */
export async function sweep(
  records: SubscriptionRecords,
  marked: Stored<Tombstone>,
  partitions = 1,
): Promise<Stored<Tombstone> | undefined> {
  const { store } = records;
  let tombstone: Stored<Tombstone> | undefined = marked;
  // Each round reads the records, and then makes sure of the tombstone. So it never deletes a new subscription's.
  for (let clean = false; !clean;) {
    const leftovers = (await store.listKeys(records.keys.prefix)).filter(({ key }) => key !== records.keys.root);
    const checkpoints = [];
    const readable = [];
    let fence = 0;
    // A repartition to fewer leaves the checkpoints of the others, with their fences.
    for (const index of new Set([...Array(partitions).keys(), ...partitionsAmong(leftovers)])) {
      const record = await store.get(records.keys.checkpoint(index));
      if (!record) continue;
      checkpoints.push(record);
      const checkpoint = await unlessDamaged(records.readCheckpoint(index));
      fence = Math.max(fence, checkpoint?.value.fence ?? 0);
      readable.push(checkpoint);
    }

    do {
      tombstone = (await records.readRoot()).tombstone;
      if (tombstone?.value.generation !== marked.value.generation) return undefined;
      if (fence > tombstone.value.fence)
        tombstone = await records.writeTombstone({ ...tombstone.value, fence }, tombstone);
    } while (!tombstone);

    clean = true;
    for (const checkpoint of readable) await records.endOpenTransaction(checkpoint);
    for (const checkpoint of checkpoints) if (!(await store.delete(checkpoint))) clean = false;
    // Chunks of a root that is about to replace the tombstone are not leftovers.
    const others = leftovers.filter(({ key }) => !key.startsWith(records.keys.root));
    await mapInBatches(others, (record) => store.delete(record));
  }
  return tombstone;
}

/** A newer release's record is not damaged: that release may still be working with it. */
async function unlessDamaged<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (isTailraceError(error, 'CORRUPT_RECORD') && !isNewerFormat(error)) return undefined;
    throw error;
  }
}
