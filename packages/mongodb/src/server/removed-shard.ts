// A removed shard takes its oplog with it. MongoDB 8.0 then refuses a stream from before the removal, but 7.0 silently
// opens it on the remaining shards.

import { quote, readAll } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { compareTimes, type Time } from '../position/token.js';
import { UnreportedHistoryLoss } from './failure.js';
import { MAJORITY_READ } from './read-options.js';
import type { Selection } from './selection.js';

interface Shard {
  _id: string;
  /** Adding or removing any shard raises the highest `topologyTime` among the shards. */
  topologyTime?: Time;
}

interface PlacementRow {
  nss: string;
  timestamp: Time;
  shards: string[];
}

/**
 * Returns an error if a shard that held watched data at or after `time` has been removed. It reads the database
 * `config`.
 */
export async function lossOfShard(
  db: Db,
  selection: Selection,
  time: Time,
  signal: AbortSignal | undefined,
): Promise<UnreportedHistoryLoss | null> {
  const config = db.client.db('config');
  const options = { ...MAJORITY_READ, signal };
  const readShards = () => readAll(config.collection<Shard>('shards').find({}, options));
  if ((await readShards()).every(({ topologyTime }) => topologyTime && compareTimes(topologyTime, time) < 0))
    return null;

  const database = db.databaseName;
  const ofCollections = selection.names
    ? { $in: selection.names.map((name) => `${database}.${name}`) }
    : { $gt: `${database}.`, $lt: `${database}/` };
  const filter = { $or: [{ nss: database }, { nss: ofCollections }] };
  const history = (await readAll(config.collection<PlacementRow>('placementHistory').find(filter, options)))
    .map(({ nss, timestamp, shards }) => ({
      collection: nss.slice(database.length + 1) || undefined,
      time: timestamp,
      shards,
    }))
    .filter(({ collection }) => collection === undefined || selection.has(collection));
  // Read the shards again, or one that was added meanwhile would look removed.
  const present = new Set((await readShards()).map(({ _id }) => _id));
  const removed = shardsSince(history, selection.names, time).find((shard) => !present.has(shard));
  return removed === undefined
    ? null
    : new UnreportedHistoryLoss(
        `the shard ${quote(removed)}, which held watched data after that, has been removed with its oplog`,
      );
}

/**
 * From `time` on, these shards hold the collection. If `collection` is undefined, `shards` is the database's primary
 * shard.
 */
export interface Placement {
  readonly collection: string | undefined;
  readonly time: Time;
  /** Empty after a drop. */
  readonly shards: readonly string[];
}

/**
 * The shards on which a watched collection could be written to at or after `from`. `names` is absent for a pattern, which
 * may match any collection on the primary shard.
 */
export function shardsSince(history: readonly Placement[], names: readonly string[] | undefined, from: Time): string[] {
  const current = new Map<string | undefined, readonly string[]>();
  const shardsOf = (name: string | undefined) => {
    const own = current.get(name);
    return own?.length ? own : (current.get(undefined) ?? []);
  };
  const found = new Set<string>();
  const addCurrent = () => {
    for (const name of names ?? current.keys()) for (const shard of shardsOf(name)) found.add(shard);
  };
  for (const { collection, time, shards } of history.toSorted((a, b) => compareTimes(a.time, b.time))) {
    if (compareTimes(time, from) > 0) addCurrent();
    current.set(collection, shards);
  }
  addCurrent();
  return [...found];
}
