import type { Position } from '@tailrace/core';
import { settled } from '@tailrace/core/internal';
import { claim, explainConflict } from './claim.js';
import { reset } from './generations.js';
import { lossOf } from './loss/detect.js';
import { Recovery } from './loss/recovery.js';
import { runOwnedPartition, type DurableDependencies, type PartitionRun } from './owned-partition.js';
import type { SubscriptionRecords } from './subscription-records.js';

/** Claims the run's partition and runs it, and again for each new generation, until it drains or loses the partition. */
export async function runPartition(dependencies: DurableDependencies, run: PartitionRun): Promise<void> {
  const { definition, resumePoint, context, known } = run;
  const { draining, notify, lease } = context;
  const claiming = { ...context, signal: draining };
  const records = dependencies.recordsOf(definition.id, claiming);
  const recovery = new Recovery(records, { definition, generation: resumePoint.generation, known }, claiming);
  try {
    for (;;) {
      await storeRestart(records, recovery);
      const claimed = await claim(records, recovery, run);
      if (!claimed) return;
      const { generation, fence } = claimed.checkpoint.value;
      notify({ type: 'claimed', generation, fence });
      // If the id has just been paused or redefined, this drains the run before it has read anything.
      if (run.controls) await settled(run.controls.watch.check(claimed.latest), draining);
      let startsOver = false;
      const startOver = (to: Position) => {
        startsOver = true;
        known.restart = { generation, to };
      };
      const outcome = await runOwnedPartition(dependencies, { ...run, context: { ...context, startOver } }, claimed);
      if (outcome === 'restored' || (outcome === 'ended' && startsOver)) continue;
      // Under a lease, a refused save only means that the partition has gone to another process.
      if (outcome === 'ended' || lease) return;
      await explainConflict(recovery, resumePoint.partition.index, claimed);
    }
  } catch (error) {
    if (!draining.aborted || error !== draining.reason) throw error;
  }
}

/**
 * Carries out the reset that the last run asked for. It does nothing if another process has begun a generation
 * meanwhile, or if the root is marked as lost, which only a user's reset may clear.
 */
async function storeRestart(records: SubscriptionRecords, recovery: Recovery): Promise<void> {
  const { known } = recovery;
  if (!known.restart) return;
  await recovery.root();
  const { restart } = known;
  await reset(records, async (root) =>
    root.generation === restart?.generation && !lossOf(root) ? restart.to : undefined,
  );
  if (known.restart === restart) known.restart = undefined;
}
