import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { MongoClient, Timestamp } from 'mongodb';
import { until } from './until.js';

const CAPPED_POSITION_LOST = 136;
const FILLER_BYTES = 512 * 1024;
const WRITE_EVERY = 100;

/** Resolves once everything written before the call has left the oplog. Needs a replica set with `smallOplog`. */
export async function rollOplog(client: MongoClient): Promise<void> {
  const oplog = client.db('local').collection<{ ts: Timestamp }>('oplog.rs');
  const filler = client.db('tailrace_rig').collection<{ _id: string }>('filler');
  const entryAt = (end: 1 | -1) => oplog.findOne({}, { sort: { $natural: end }, projection: { ts: 1 } });

  // The bytes are random, so that the server can neither compress the entry nor find the write a no-op.
  const fill = () =>
    filler.replaceOne(
      { _id: 'filler' },
      { bytes: randomBytes(FILLER_BYTES) },
      { upsert: true, writeConcern: { w: 'majority' } },
    );

  // One write comes first, so that the position just after the last earlier write is lost as well.
  await fill();
  const newest = await until(() => entryAt(-1));
  await until(
    async () => {
      await fill();
      // The pause keeps the filler from overtaking a stream that is keeping up.
      await sleep(WRITE_EVERY);
      const oldest = await entryAt(1).catch(unlessCutMeanwhile);
      return oldest?.ts.greaterThan(newest.ts);
    },
    { timeout: 45_000, message: 'the oplog to roll. Was the replica set started with smallOplog?' },
  );
}

function unlessCutMeanwhile(error: unknown): undefined {
  if ((error as { code?: unknown }).code === CAPPED_POSITION_LOST) return undefined;
  throw error;
}
