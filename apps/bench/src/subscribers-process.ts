// Runs the subscribers of one round. It sends an empty list once they are live, and their delays when it is asked.
import { createTailrace, Cursors, type Change } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { MongoClient, type ChangeStreamInsertDocument } from 'mongodb';
import { microseconds, type Row } from './orders.js';
import type { SubscribersRun } from './subscribers.js';

const { url, kind, databases, collections, tenants } = JSON.parse(process.argv[2]!) as SubscribersRun;
const delays: number[] = [];
const arrived = (row: Row | undefined) => void delays.push(microseconds() - row!.sentAt!);

async function watchAll(): Promise<() => Promise<void>> {
  const client = await MongoClient.connect(url);
  const stream = (databases.length > 1 ? client : client.db()).watch<Row, ChangeStreamInsertDocument<Row>>();
  await stream.tryNext();
  void (async () => {
    for await (const { fullDocument } of stream) arrived(fullDocument);
  })().catch(() => {});
  return () => stream.close();
}

async function subscribeAll(): Promise<() => Promise<void>> {
  const tailrace = await createTailrace({ url, logger: false });
  const handler = ({ document }: Change<Row>) => arrived(document);
  const sources =
    kind === 'pattern'
      ? [{ database: new RegExp(`^${databases[0]!.replace(/\d+$/, '')}`), collection: collections }]
      : databases.flatMap((database) =>
          collections.flatMap((collection) =>
            Array.from({ length: tenants }, (_, tenant) => ({
              ...(databases.length > 1 && { database }),
              ...(tenants > 1 && { filter: { where: { tenant } } }),
              collection,
            })),
          ),
        );
  await Promise.all(
    sources.map((source, n) => tailrace.subscribe<Row>({ id: `${process.pid}-${n}`, handler, ...source })),
  );
  const isLive = () => tailrace.status().every(({ state }) => state === 'live');
  await until(isLive, { timeout: 120_000 });
  // Any further cursor is counted, so this wait may run out.
  await until(() => tailrace.capability(Cursors)!.list().length === 1, { timeout: 5000 }).catch(() => {});
  return async () => {
    await Promise.all(sources.map((_, n) => tailrace.admin(`${process.pid}-${n}`).forget()));
    await tailrace.close();
  };
}

const close = await (kind === 'bare' ? watchAll() : subscribeAll());
process.on('message', (count: number) => void until(() => delays.length >= count).then(() => process.send!(delays)));
process.once('disconnect', () => void close().finally(() => process.exit(0)));
process.send!([]);
