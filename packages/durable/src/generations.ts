import { TailraceError, type Position, type Positions } from '@tailrace/core';
import { quote, unknownId, type Stored } from '@tailrace/core/internal';
import { earliest, FENCE_MARGIN, positionOf, shelfOf, type Root, type Shelf } from './formats.js';
import type { Ledger } from './ledger.js';
import { LetterRecords } from './letters/letter-records.js';
import { storeLostError } from './loss/errors.js';
import { lossOf } from './loss/judge.js';
import { sealAll } from './seal.js';

/** `resolveStart` can call the reset off, by giving no position. */
export async function reset(
  ledger: Ledger,
  resolveStart: (root: Root) => Promise<Position | undefined>,
): Promise<void> {
  await beginGeneration(ledger, async ({ value: root }, attempt) => {
    const start = await resolveStart(root);
    if (start === undefined) return undefined;
    await sealAll(ledger, root, attempt);
    return { start, origin: undefined, handled: undefined, restarted: root.generation + 1 };
  });
}

/** Shares the old partitions' dead letters out among the new ones, on new pages. */
export type Divide = (root: Stored<Root>, shelves: readonly Shelf[], partitions: number) => Promise<Shelf[]>;

/** The new partitions all start from the earliest of the old ones, and drop what each of those had handled. */
export async function repartition(
  ledger: Ledger,
  positions: Positions,
  partitions: number,
  divide: Divide,
): Promise<void> {
  const letters = new LetterRecords(ledger);
  const checkNoScan = (reached: Position[]) => {
    if (!reached.some((position) => positions.inSnapshot?.(position))) return;
    const message = `${quote(ledger.id)} is in a snapshot, which cannot be divided anew. Repartition once it has caught up.`;
    throw new TailraceError('INVALID_STATE', message);
  };
  let shelves: Shelf[] = [];
  let parked: Shelf[] | undefined;

  const begun = await beginGeneration(ledger, async (stored, attempt) => {
    const root = stored.value;
    // The last try may have been stored after all, if its answer was lost and the root has been rewritten since.
    const inUse = new Set(root.parked?.flatMap(({ pages }) => pages));
    await letters.removePages(parked?.flatMap(({ pages }) => pages).filter((name) => !inUse.has(name)) ?? []);
    parked = undefined;
    if (root.partitions === partitions) return undefined;
    if (lossOf(root)) throw storeLostError(root, await ledger.readCheckpoints(root), positions);
    checkNoScan(await ledger.readPositions(root));
    // The seal comes before the progress is read, or a transaction could commit that the new partitions would repeat.
    const checkpoints = await sealAll(ledger, root, attempt);
    const reached = checkpoints.map((checkpoint) => positionOf(root, checkpoint));
    checkNoScan(reached);
    shelves = checkpoints.map((checkpoint, index) => shelfOf(root, index, checkpoint));
    if (shelves.some(({ count }) => count > 0)) parked = await divide(stored, shelves, partitions);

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
  if (begun) await letters.removePages(shelves.flatMap(({ pages }) => pages));
}

export async function predecessorsOf(ledger: Ledger, root: Root): Promise<string[]> {
  if (root.widest === undefined) return [];
  // Whoever has stored a position in this generation had seen them all let go.
  const first = (await ledger.readCheckpoint(0))?.value;
  if (first?.generation === root.generation && first.position !== undefined) return [];
  const read = async (index: number) => (await ledger.readCheckpoint(index))?.value.member ?? [];
  return [...new Set((await ledger.eachPartition({ partitions: root.widest }, read)).flat())];
}

/**
 * The root's write begins the generation, and `changesFor` must have sealed the checkpoints by then. Each keeps its
 * `member`, so that its partition is not taken until that member has noticed and let go.
 */
async function beginGeneration(
  ledger: Ledger,
  changesFor: (root: Stored<Root>, attempt: number) => Promise<Partial<Root> | undefined>,
): Promise<boolean> {
  for (let attempt = 0; ; attempt++) {
    const { root } = await ledger.readRoot();
    if (!root) throw unknownId(ledger.id);
    const changes = await changesFor(root, attempt);
    if (!changes) return false;
    const generation = root.value.generation + 1;
    const next = { ...root.value, ...changes, generation, restored: undefined, lost: undefined };
    if (!(await ledger.writeRoot(next, root))) continue;
    await ledger.eachPartition(root.value, (index) => clear(ledger, index, generation));
    return true;
  }
}

/** This only tidies up, since a checkpoint of an older generation does not count. */
async function clear(ledger: Ledger, index: number, generation: number): Promise<void> {
  for (;;) {
    const checkpoint = await ledger.readCheckpoint(index);
    if (!checkpoint || checkpoint.value.generation >= generation) return;
    const unset = { position: undefined, takeovers: undefined, sealed: undefined, sealedMs: undefined };
    await ledger.dislodge(checkpoint);
    if (await ledger.writeCheckpoint(index, { generation, fence: checkpoint.value.fence, ...unset }, checkpoint))
      return;
  }
}
