import { unknownId, type Position } from '@tailrace/core';
import type { Root } from './formats.js';
import type { Ledger } from './ledger.js';

/**
 * Begins a new generation. The root's write is the reset. Rewriting the checkpoints only tells running owners, whose
 * next save fails on it. `resolveStart` can call the reset off, by giving no position.
 */
export async function reset(
  ledger: Ledger,
  resolveStart: (root: Root) => Promise<Position | undefined>,
): Promise<void> {
  let written;
  while (!written) {
    const { root } = await ledger.readRoot();
    if (!root) throw unknownId(ledger.id);
    const start = await resolveStart(root.value);
    if (start === undefined) return;
    written = await ledger.writeRoot({ ...root.value, generation: root.value.generation + 1, start }, root);
  }

  const { generation, partitions } = written.value;
  for (let index = 0; index < partitions; index++) {
    for (;;) {
      const checkpoint = await ledger.readCheckpoint(index);
      if (!checkpoint || checkpoint.value.generation >= generation) break;
      const cleared = { generation, fence: checkpoint.value.fence, position: undefined, owner: undefined };
      if (await ledger.writeCheckpoint(index, cleared, checkpoint)) break;
    }
  }
}
