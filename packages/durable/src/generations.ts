import { quote, TailraceError, unknownId, type Position, type Positions, type Stored } from '@tailrace/core';
import { positionOf, shelfOf, type Checkpoint, type Root, type Shelf } from './formats.js';
import type { Ledger } from './ledger.js';
import { LetterRecords } from './letters/letter-records.js';

/** Room for claims that are made while a repartition is between its reads and its write. */
const FENCE_MARGIN = 1000;

/** `resolveStart` can call the reset off, by giving no position. */
export async function reset(
  ledger: Ledger,
  resolveStart: (root: Root) => Promise<Position | undefined>,
): Promise<void> {
  await beginGeneration(ledger, async (root) => {
    const start = await resolveStart(root);
    if (start === undefined) return undefined;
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

  const begun = await beginGeneration(ledger, async (root, stored) => {
    // The last try may have been stored after all, if its answer was lost and the root has been rewritten since.
    const inUse = new Set(root.parked?.flatMap(({ pages }) => pages));
    await letters.removePages(parked?.flatMap(({ pages }) => pages).filter((name) => !inUse.has(name)) ?? []);
    parked = undefined;
    if (root.partitions === partitions) return undefined;
    checkNoScan(await ledger.readPositions(root));
    const checkpoints = await ledger.eachPartition(root, (index) => seal(ledger, root, index));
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

/** Fences the owner before its progress is read, or a transaction could commit that the new partitions would repeat. */
async function seal(ledger: Ledger, root: Root, index: number): Promise<Checkpoint> {
  for (;;) {
    const previous = await ledger.readCheckpoint(index);
    // The root has been replaced, so the write that follows will fail.
    if (previous && previous.value.generation > root.generation) return previous.value;
    const position = previous?.value.generation === root.generation ? previous.value.position : undefined;
    const fields = { generation: root.generation, fence: previous?.value.fence ?? 0, position, sealed: true } as const;
    await ledger.dislodge(previous);
    const sealed = await ledger.writeCheckpoint(index, fields, previous);
    if (sealed) return sealed.value;
  }
}

export async function predecessorsOf(ledger: Ledger, root: Root): Promise<string[]> {
  if (root.widest === undefined) return [];
  // Whoever has stored a position in this generation had seen them all let go.
  const first = (await ledger.readCheckpoint(0))?.value;
  if (first?.generation === root.generation && first.position !== undefined) return [];
  const read = async (index: number) => (await ledger.readCheckpoint(index))?.value.member ?? [];
  return [...new Set((await ledger.eachPartition({ partitions: root.widest }, read)).flat())];
}

export function earliest(all: readonly Position[], positions: Positions): Position {
  return all.reduce((a, b) => (positions.compare(b, a) < 0 ? b : a));
}

/**
 * The root's write begins the generation. Rewriting the checkpoints fences the running owners, whose next save fails on
 * it. Each keeps its `member`, so that its partition is not taken until that member has noticed and let go.
 */
async function beginGeneration(
  ledger: Ledger,
  changesFor: (root: Root, stored: Stored<Root>) => Promise<Partial<Root> | undefined>,
): Promise<boolean> {
  const { root } = await ledger.readRoot();
  if (!root) throw unknownId(ledger.id);
  const changes = await changesFor(root.value, root);
  if (!changes) return false;
  const generation = root.value.generation + 1;
  if (!(await ledger.writeRoot({ ...root.value, ...changes, generation }, root)))
    return beginGeneration(ledger, changesFor);

  await ledger.eachPartition(root.value, async (index) => {
    for (;;) {
      const checkpoint = await ledger.readCheckpoint(index);
      if (!checkpoint || checkpoint.value.generation >= generation) return;
      const cleared = { generation, fence: checkpoint.value.fence, position: undefined, sealed: undefined };
      await ledger.dislodge(checkpoint);
      if (await ledger.writeCheckpoint(index, cleared, checkpoint)) return;
    }
  });
  return true;
}
