import type { Document } from 'mongodb';
import type { Evidence, Item, Leftovers } from '../check/evidence.js';
import { CONSUMERS, DATABASE, UNTOUCHED } from '../names.js';
import type { Stage } from './stage.js';

/** Stops the writer, lets the consumers catch up and close, and reads what is left. */
export async function windDown(stage: Stage): Promise<Evidence> {
  const { cluster, fleet, writer, journal, operator, patience } = stage;
  await cluster.primaryOfWholeSet();
  await stage.flow();
  await writer.stop();
  const calmSince = new Date();
  await patience.repeat('a rare write', () => writer.insert('rare', 'rare-', 1));
  const [last] = await patience.repeat('the last write', () => writer.insert('items', 'last-', 1));
  await Promise.all(fleet.running.map((consumer) => fleet.settle(consumer, last!)));

  const { deadLetters } = operator.admin('parking');
  await patience.repeat('the dead letters to be handled', async () => {
    const letters = await deadLetters.list();
    if (letters.length === 0) return;
    if (!letters.some(({ requested }) => requested)) await deadLetters.retry();
    throw new Error(`${letters.length} are left`);
  });
  // Only a running member can delete the record of a killed one.
  await patience.until('dead members to be expelled', async () => (await membersOf(stage)).length <= CONSUMERS);

  // One that does not end is among the leftovers.
  const stops = await Promise.allSettled(fleet.running.map((consumer) => fleet.stop(consumer)));
  const processes = stops.flatMap((stop) => (stop.status === 'rejected' ? [String(stop.reason)] : []));
  const all = <T extends Document>(name: string) =>
    patience.repeat(name, () => cluster.db.collection(name).find<T>({}).toArray());
  const leftovers = { ...(await leftOnServers(stage, calmSince)), members: await membersOf(stage), processes };

  // These were there before any subscription, so only the copy is owed them.
  const isNew = (key: string) => !key.startsWith(UNTOUCHED);
  const documents = await all<Item>('items');
  return {
    items: {
      writes: writer.writes.items.filter(({ key }) => isNew(key)),
      documents: documents.filter(({ _id }) => isNew(_id)),
    },
    rare: { writes: writer.writes.rare, documents: await all<Item>('rare') },
    untouched: documents.filter(({ _id }) => !isNew(_id)),
    journal: journal.read(),
    counts: await all<{ _id: string; count: number }>('counts'),
    consumers: CONSUMERS,
    leftovers,
  };
}

async function membersOf({ cluster, patience }: Stage): Promise<string[]> {
  const records = cluster.db.collection<{ _id: string }>('tailrace');
  return patience.repeat('the members', () => records.distinct('_id', { _id: /^members\// }));
}

/** A cursor whose process was killed or cut off stays until the server's own timeout, so only those in use since count. */
async function leftOnServers(
  { cluster, patience }: Stage,
  calmSince: Date,
): Promise<Pick<Leftovers, 'cursors' | 'transactions'>> {
  const find = async (match: Document) => {
    const pipeline = [{ $currentOp: { allUsers: true, idleCursors: true, idleSessions: true } }, { $match: match }];
    const found = await Promise.all(
      cluster.members.map(({ client }) =>
        patience.repeat('$currentOp', () => client.db('admin').aggregate(pipeline).toArray()),
      ),
    );
    return found.flat().map((operation) => JSON.stringify(operation));
  };
  const isOurs = { ns: { $regex: `^${DATABASE}\\.` }, cursor: { $exists: true } };
  return {
    cursors: await find({ ...isOurs, $or: [{ active: true }, { 'cursor.lastAccessDate': { $gte: calmSince } }] }),
    transactions: await find({ 'transaction.parameters.autocommit': false }),
  };
}
