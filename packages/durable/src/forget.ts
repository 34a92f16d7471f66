import { randomUUID } from 'node:crypto';
import { isTailraceError } from '@tailrace/core';
import { isNewerFormat, mapInBatches, type Stored } from '@tailrace/core/internal';
import { partitionsAmong, type Root, type Tombstone } from './formats.js';
import { seal } from './seal.js';
import type { SubscriptionRecords } from './subscription-records.js';

/**
 * Replaces the root with a tombstone and deletes the id's other records. Each owner's next save then fails, and the
 * owner finds the tombstone.
 *
 * This is also how a user gets rid of damaged records, so it works even if they cannot be read. It leaves a tombstone
 * even if nothing is stored, or a running process would conclude that the store has lost the id, and store it again.
 * Returns the root that it has replaced.
 */
export async function forget(records: SubscriptionRecords): Promise<Root | undefined> {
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
    await deleteLeftovers(records, marked, root?.value.partitions);
    return root?.value;
  }
}

/**
 * Deletes all the records of a forgotten id except its tombstone. It first copies the highest fence into the tombstone,
 * so that no fence is used twice. Returns the updated tombstone, or `undefined` if the id has been subscribed again.
 */
export async function deleteLeftovers(
  records: SubscriptionRecords,
  marked: Stored<Tombstone>,
  partitions = 1,
): Promise<Stored<Tombstone> | undefined> {
  const { store } = records;
  let tombstone: Stored<Tombstone> | undefined = marked;
  // Each round reads the records first, and then checks that the tombstone is still there. So it never deletes the
  // records of a new subscription.
  for (let clean = false; !clean;) {
    const leftovers = (await store.listKeys(records.keys.prefix)).filter(({ key }) => key !== records.keys.root);
    const checkpoints = [];
    const readable = [];
    let fence = 0;
    // A repartition to fewer partitions leaves the other checkpoints behind, and their fences count too.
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
    // Keep the root's chunks, which may belong to a new root that is about to replace the tombstone.
    const others = leftovers.filter(({ key }) => !key.startsWith(records.keys.root));
    await mapInBatches(others, (record) => store.delete(record));
  }
  return tombstone;
}

/**
 * Treats a damaged record as missing. A record in a newer format still throws, since a newer release may be using it.
 */
async function unlessDamaged<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (isTailraceError(error, 'CORRUPT_RECORD') && !isNewerFormat(error)) return undefined;
    throw error;
  }
}
