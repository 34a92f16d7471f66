import { startReplicaSet, uniqueName } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { GROUP, payloadOf, publishBacklog } from '../messaging/bus.js';
import type { ConsumerSettings } from '../messaging/consumer-process.js';
import { formatCount, median, report, table } from '../report.js';
import { alternate, resultOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

/** mongomq2 is too slow for the whole backlog. */
const PEER_MESSAGES = 5000;
/** Its consumers, and the concurrency of each. It is at its quickest among these. */
const PEER_SETTINGS = [
  [2, 1],
  [4, 1],
  [8, 1],
  [16, 1],
  [4, 4],
] as const;

const rateOf = (settings: ConsumerSettings) => resultOf<number>('messaging/consumer-process.js', settings);

export const messageBacklog: Scenario = async ({ count, rounds }) => {
  await using server = await startReplicaSet();
  const url = server.url('bench');
  const rewind = await publishBacklog(url, count);
  await using client = await MongoClient.connect(url);

  const peer = (consumers: number, concurrency: number) => async () => {
    const collection = client.db().collection(uniqueName('queue'));
    const peerCount = Math.min(count, PEER_MESSAGES);
    // Without this index, each of its queries passes all the messages that it has handled in the last seconds.
    await collection.createIndex({ [`_c.${GROUP}.v`]: 1, _id: 1 });
    await collection.insertMany(Array.from({ length: peerCount }, (_, n) => ({ payload: payloadOf(n) })));
    return rateOf({
      url,
      count: peerCount,
      mongomq2: { collection: collection.collectionName, consumers, concurrency },
    });
  };
  const peers = Object.fromEntries(
    PEER_SETTINGS.map(([consumers, concurrency]) => [
      `mongomq2, ${consumers} × ${concurrency}`,
      peer(consumers, concurrency),
    ]),
  );
  const ours = await alternate({ Tailrace: () => rewind().then(() => rateOf({ url, count })) }, rounds);
  const theirs = await alternate(peers, rounds);

  console.log('mongomq2, by its consumers and the concurrency of each');
  table(theirs, '/s');
  const [best] = [...theirs].toSorted(([, a], [, b]) => median(b) - median(a));
  console.log(`A backlog of ${formatCount(count)} messages, handled by one group`);
  return report(new Map([best!, ...ours]), '/s', { atLeast: 10 }, { atLeast: 30 });
};
