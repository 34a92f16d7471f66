// How `items` is sharded. It has three chunks, by `zone` or by `area`:
//
//   below -100: always on shard0      from -100 to 100: moved to and fro      from 100: always on shard1
//
// So the writer knows whether an update of the shard key moves its document, whatever else is going on.

import { setTimeout as sleep } from 'node:timers/promises';
import { MaxKey, MinKey, type Document } from 'mongodb';
import type { Item, Write } from '../check/evidence.js';
import { DATABASE } from '../settings.js';
import type { Cluster } from './cluster.js';
import type { Poller } from './poller.js';

const ITEMS = `${DATABASE}.items`;
const EDGE = 100;
const COMMIT_EVERY_MS = 2000;
const FIRST_ZONES = [-2 * EDGE, 1, 2 * EDGE];

export const firstZoneOf = (serial: number) => FIRST_ZONES[serial % FIRST_ZONES.length]!;
export const canMove = (zone: number) => Math.abs(zone) > EDGE;

export function nextZone(zone: number, how: Write['shardKey']): number {
  const further = zone + Math.sign(zone);
  return how === 'moves' ? -further : further;
}

/** Opposite, so that a resharding takes the documents of the outer chunks to the other shard. */
export const shardKeysOf = (zone: number): Pick<Item, 'zone' | 'area'> => ({ zone, area: -zone });

export async function shardItems(cluster: Cluster, poller: Poller): Promise<void> {
  for (const command of [
    { balancerStop: 1 },
    { shardCollection: ITEMS, key: { zone: 1 } },
    { moveRange: ITEMS, min: { zone: EDGE }, max: { zone: new MaxKey() }, toShard: 'shard1' },
  ])
    await run(cluster, poller, command);
}

export async function moveChunk(cluster: Cluster, poller: Poller): Promise<void> {
  const { field, uuid } = await shardingOf(cluster, poller);
  const chunks = cluster.db.client.db('config').collection('chunks');
  const all = await poller.retry('the chunks', () => chunks.find({ uuid }).sort({ min: 1 }).toArray());
  const toShard = all.at(-2)!.shard === 'shard0' ? 'shard1' : 'shard0';
  await run(cluster, poller, { moveRange: ITEMS, min: { [field]: -EDGE }, max: { [field]: EDGE }, toShard });
}

export async function reshard(cluster: Cluster, poller: Poller): Promise<void> {
  const field = (await shardingOf(cluster, poller)).field === 'zone' ? 'area' : 'zone';
  const chunk = (min: unknown, max: unknown, recipientShardId: string) => ({
    min: { [field]: min },
    max: { [field]: max },
    recipientShardId,
  });
  const resharding = run(cluster, poller, {
    reshardCollection: ITEMS,
    key: { [field]: 1 },
    _presetReshardedChunks: [chunk(new MinKey(), EDGE, 'shard0'), chunk(EDGE, new MaxKey(), 'shard1')],
  }).then(() => true);
  // Left alone, the server may wait half a minute before it checks whether it can finish.
  while (!(await Promise.race([resharding, sleep(COMMIT_EVERY_MS, false)])))
    cluster.db
      .admin()
      .command({ commitReshardCollection: ITEMS })
      .catch(() => {});
}

async function shardingOf({ db }: Cluster, poller: Poller): Promise<{ field: string; uuid: unknown }> {
  const collections = db.client.db('config').collection<Document & { _id: string }>('collections');
  const { key, uuid } = (await poller.retry('the shard key', () => collections.findOne({ _id: ITEMS })))!;
  return { field: Object.keys(key)[0]!, uuid };
}

/** Each of these commands joins an equal one that is running, and does nothing if that has finished. */
function run({ db }: Cluster, poller: Poller, command: Document): Promise<unknown> {
  return poller.retry(Object.keys(command)[0]!, () => db.admin().command(command));
}
