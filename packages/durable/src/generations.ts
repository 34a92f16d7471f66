import { quote, TailraceError, unknownId, type Position, type Positions } from '@tailrace/core';
import type { Root } from './formats.js';
import type { Ledger } from './ledger.js';

/** Room for claims that are made while a repartition is between its reads and its write. */
const FENCE_MARGIN = 1000;

/** `resolveStart` can call the reset off, by giving no position. */
export function reset(ledger: Ledger, resolveStart: (root: Root) => Promise<Position | undefined>): Promise<void> {
  return beginGeneration(ledger, async (root) => {
    const start = await resolveStart(root);
    return start === undefined ? undefined : { start, origin: undefined, handled: undefined };
  });
}

/** The new partitions all start from the earliest of the old ones, and drop what each of those had handled. */
export function repartition(ledger: Ledger, positions: Positions, partitions: number): Promise<void> {
  return beginGeneration(ledger, async (root) => {
    if (root.partitions === partitions) return undefined;
    const reached = await ledger.readPositions(root);
    if (reached.some((position) => positions.inSnapshot?.(position))) {
      const message = `${quote(root.id)} is in a snapshot, which cannot be divided anew. Repartition once it has caught up.`;
      throw new TailraceError('INVALID_STATE', message);
    }
    // A key may move to a partition whose own fence is lower than that of its last.
    const fences = await ledger.eachPartition(
      root,
      async (index) => (await ledger.readCheckpoint(index))?.value.fence ?? 0,
    );
    const fence = Math.max(root.fence, ...fences) + FENCE_MARGIN;
    const start = earliest(reached, positions);
    const isAhead = (position: Position) => positions.compare(position, start) > 0;
    // The partitions before the last repartition may still be ahead of these.
    const handled = [...(root.handled ?? []), reached].filter((each) => each.some(isAhead));
    const widest = Math.max(root.partitions, root.widest ?? 0);
    return { partitions, widest, fence, start, origin: root.origin ?? root.start, handled };
  });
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
  changesFor: (root: Root) => Promise<Partial<Root> | undefined>,
): Promise<void> {
  const { root } = await ledger.readRoot();
  if (!root) throw unknownId(ledger.id);
  const changes = await changesFor(root.value);
  if (!changes) return;
  const generation = root.value.generation + 1;
  if (!(await ledger.writeRoot({ ...root.value, ...changes, generation }, root)))
    return beginGeneration(ledger, changesFor);

  await ledger.eachPartition(root.value, async (index) => {
    for (;;) {
      const checkpoint = await ledger.readCheckpoint(index);
      if (!checkpoint || checkpoint.value.generation >= generation) return;
      const cleared = { generation, fence: checkpoint.value.fence, position: undefined };
      if (await ledger.writeCheckpoint(index, cleared, checkpoint)) return;
    }
  });
}
