// Handles a backlog as one group, and sends its parent the messages a second, from its start to the last message.
import { MongoClient, type ObjectId } from 'mongodb';
import { MessageQueue } from 'mongomq2';
import { GROUP, openBus, TOPIC, type Payload } from './bus.js';

export interface ConsumerSettings {
  readonly url: string;
  readonly count: number;
  /** Without it, the consumer is Tailrace's. */
  readonly mongomq2?: { readonly collection: string; readonly consumers: number; readonly concurrency: number };
}

const { url, count, mongomq2 } = JSON.parse(process.argv[2]!) as ConsumerSettings;
const seen = new Set<number>();
let began: number;

function handle({ payload }: { payload: Payload }): void {
  if (seen.size === count || seen.add(payload.n).size < count) return;
  const rate = (count * 1000) / (performance.now() - began);
  void finish().then(() => process.send!(rate, () => process.exit(0)));
}

/** A lease that was not released would delay the next round. */
const finish = async () => (mongomq2 ? undefined : (await openBus(url)).close());

if (mongomq2) {
  const { collection, consumers, concurrency } = mongomq2;
  // Its acknowledgements wait for neither a majority nor the journal, which Tailrace's positions do.
  const client = await MongoClient.connect(url, { writeConcern: { w: 1 } });
  const queue = new MessageQueue(client.db().collection<{ _id?: ObjectId; payload: Payload }>(collection));
  began = performance.now();
  // One consumer begins at most one message in each turn of a timer, so several run side by side.
  for (let index = 0; index < consumers; index++) {
    queue.consume(handle, { group: GROUP, concurrency, fastPollMs: 0, visibilityTimeoutSeconds: 60 });
  }
} else {
  const bus = await openBus(url);
  began = performance.now();
  await bus.listen(TOPIC, handle, { group: GROUP });
}
