// A removed shard takes its oplog with it. MongoDB 8.0 then refuses a stream from before the removal, but 7.0 silently
// opens it on the remaining shards.

import { quote, readAll } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { compareTimes, type Time } from '../position/token.js';
import { UnreportedHistoryLoss } from './failure.js';
import { shardsSince } from './placement.js';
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
    .filter(({ collection }) => collection === undefined || selection.has(database, collection));
  // Read the shards again, or one that was added meanwhile would look removed.
  const present = new Set((await readShards()).map(({ _id }) => _id));
  const removed = shardsSince(history, selection.names, time).find((shard) => !present.has(shard));
  return removed === undefined
    ? null
    : new UnreportedHistoryLoss(
        `the shard ${quote(removed)}, which held watched data after that, has been removed with its oplog`,
      );
}
