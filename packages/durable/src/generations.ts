import { TailraceError, type Position } from '@tailrace/core';
import { quote, unknownId, type Stored } from '@tailrace/core/internal';
import { earliest, FENCE_MARGIN, pageListOf, positionOf, type PageList, type Root } from './formats.js';
import { LetterRecords } from './letters/letter-records.js';
import { lossOf } from './loss/detect.js';
import { storeLostError } from './loss/errors.js';
import { sealAll } from './seal.js';
import type { SubscriptionRecords } from './subscription-records.js';

/** `resolveStart` can call the reset off, by giving no position. */
export async function reset(
  records: SubscriptionRecords,
  resolveStart: (root: Root) => Promise<Position | undefined>,
): Promise<void> {
  await beginGeneration(records, async ({ value: root }, attempt) => {
    const start = await resolveStart(root);
    if (start === undefined) return undefined;
    await sealAll(records, root, attempt);
    return { start, origin: undefined, handled: undefined, restarted: root.generation + 1 };
  });
}

/** Shares the old partitions' dead letters out among the new ones, on new pages. */
export type RedistributeLetters = (
  root: Stored<Root>,
  pageLists: readonly PageList[],
  partitions: number,
) => Promise<PageList[]>;

/** The new partitions all start from the earliest of the old ones, and drop what each of those had handled. */
export async function repartition(
  records: SubscriptionRecords,
  partitions: number,
  redistribute: RedistributeLetters,
): Promise<void> {
  const { positions } = records;
  const letters = new LetterRecords(records);
  const checkNoScan = (reached: Position[]) => {
    if (!reached.some((position) => positions.inSnapshot?.(position))) return;
    const message = `${quote(records.id)} is in a snapshot, which cannot be divided anew. Repartition once it has caught up.`;
    throw new TailraceError('INVALID_STATE', message);
  };
  let pageLists: PageList[] = [];
  let parked: PageList[] | undefined;

  const begun = await beginGeneration(records, async (stored, attempt) => {
    const root = stored.value;
    // The last try may have been stored after all, if its answer was lost and the root has been rewritten since.
    const inUse = new Set(root.parked?.flatMap(({ pages }) => pages));
    await letters.removePages(parked?.flatMap(({ pages }) => pages).filter((name) => !inUse.has(name)) ?? []);
    parked = undefined;
    if (root.partitions === partitions) return undefined;
    if (lossOf(root)) throw storeLostError(root, await records.readCheckpoints(root), positions);
    checkNoScan(await records.readPositions(root));
    // The seal comes before the progress is read, or a transaction could commit that the new partitions would repeat.
    const checkpoints = await sealAll(records, root, attempt);
    const reached = checkpoints.map((checkpoint) => positionOf(root, checkpoint));
    checkNoScan(reached);
    pageLists = checkpoints.map((checkpoint, index) => pageListOf(root, index, checkpoint));
    if (pageLists.some(({ count }) => count > 0)) parked = await redistribute(stored, pageLists, partitions);

    // A key may move to a partition whose own fence is lower than that of its last.
    const fence = Math.max(root.fence, ...checkpoints.map((checkpoint) => checkpoint.fence)) + FENCE_MARGIN;
    const start = earliest(reached, positions);
    const isAhead = (position: Position) => positions.compare(position, start) > 0;
    // The partitions before the last repartition may still be ahead of these.
    const handled = [...(root.handled ?? []), reached].filter((each) => each.some(isAhead));
    const widest = Math.max(root.partitions, root.widest ?? 0);
    const origin = root.origin ?? root.start;
    return { partitions, widest, fence, start, origin, handled, divided: root.generation + 1, parked };
  });
  if (begun) await letters.removePages(pageLists.flatMap(({ pages }) => pages));
}

export async function predecessorsOf(records: SubscriptionRecords, root: Root): Promise<string[]> {
  if (root.widest === undefined) return [];
  // Whoever has stored a position in this generation had seen them all let go.
  const first = (await records.readCheckpoint(0))?.value;
  if (first?.generation === root.generation && first.position !== undefined) return [];
  const read = async (index: number) => (await records.readCheckpoint(index))?.value.member ?? [];
  return [...new Set((await records.eachPartition({ partitions: root.widest }, read)).flat())];
}

/**
 * The root's write begins the generation, and `changesFor` must have sealed the checkpoints by then. Each keeps its
 * `member`, so that its partition is not taken until that member has noticed and let go.
 */
async function beginGeneration(
  records: SubscriptionRecords,
  changesFor: (root: Stored<Root>, attempt: number) => Promise<Partial<Root> | undefined>,
): Promise<boolean> {
  for (let attempt = 0; ; attempt++) {
    const { root } = await records.readRoot();
    if (!root) throw unknownId(records.id);
    const changes = await changesFor(root, attempt);
    if (!changes) return false;
    const generation = root.value.generation + 1;
    const next = { ...root.value, ...changes, generation, restored: undefined, lost: undefined };
    if (!(await records.writeRoot(next, root))) continue;
    await records.eachPartition(root.value, (index) => clear(records, index, generation));
    return true;
  }
}

/** This only tidies up, since a checkpoint of an older generation does not count. */
async function clear(records: SubscriptionRecords, index: number, generation: number): Promise<void> {
  for (;;) {
    const checkpoint = await records.readCheckpoint(index);
    if (!checkpoint || checkpoint.value.generation >= generation) return;
    const unset = { position: undefined, takeovers: undefined, sealed: undefined, sealedMs: undefined };
    await records.endOpenTransaction(checkpoint);
    if (await records.writeCheckpoint(index, { generation, fence: checkpoint.value.fence, ...unset }, checkpoint))
      return;
  }
}
