import { randomBytes } from 'node:crypto';
import { SUBSCRIPTIONS } from '../names.js';
import { RETENTION_HOURS } from '../stage/cluster.js';
import type { Stage } from '../stage/stage.js';

const KEPT_MS = 15_000;
/** The oplog is cut in pieces of about 100 KB, so a little more than was asked for stays. */
const SLACK_MS = 5000;
const FILLER_BYTES = 256 * 1024;

/**
 * Cuts every member's oplog down to its last seconds. At other times it keeps everything, because a subscription that a
 * fault holds up for longer than the oplog lasts is right to fail.
 */
export async function rollOplog({ cluster, operator, patience, subscribedAt }: Stage): Promise<void> {
  await patience.until(
    'the subscriptions to be older than the oplog will be',
    () => Date.now() > subscribedAt + KEPT_MS,
  );
  await cluster.primaryOfWholeSet();
  const now = Date.now();
  for (const id of SUBSCRIPTIONS) {
    await patience.until(`${id} to store a recent position`, async () => {
      const { partitions } = await patience.repeat('a description', () => operator.admin(id).describe());
      return partitions.every(({ time }) => time !== undefined && time.getTime() > now - SLACK_MS);
    });
  }

  const retain = (minRetentionHours: number) =>
    cluster.command(cluster.members, { replSetResizeOplog: 1, minRetentionHours });
  const filler = cluster.db.collection<{ _id: string }>('filler');
  const goneUpTo = Math.max(subscribedAt, now - KEPT_MS - SLACK_MS);
  await retain(KEPT_MS / 3_600_000);
  await patience.repeat('the oplog to roll', async () => {
    await filler.replaceOne({ _id: 'filler' }, { bytes: randomBytes(FILLER_BYTES) }, { upsert: true });
    // It is cut only up to the last checkpoint.
    await cluster.command(cluster.members, { fsync: 1 });
    for (const { client } of cluster.members) {
      const oldest = await client.db('local').collection<{ wall: Date }>('oplog.rs').findOne();
      if (oldest!.wall.getTime() <= goneUpTo) throw new Error(`It still begins at ${oldest!.wall.toISOString()}`);
    }
  });
  await retain(RETENTION_HOURS);
}
