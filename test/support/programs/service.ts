// A plain Node service with a store, a sync, messaging and RxJS. It needs no cast, no `!` and no `any`.

import { messaging } from '@tailrace/messaging';
import { reactiveModel } from '@tailrace/reactive';
import { postgresSink } from '@tailrace/sink-postgres';
import { createTailrace, isTailraceError, type Change, type Duration } from '@tailrace/starter';
import { postgresStore } from '@tailrace/store-postgres';
import { sync } from '@tailrace/sync';
import { MongoClient, ObjectId } from 'mongodb';
import { Pool, type PoolClient } from 'pg';
import { filter, firstValueFrom } from 'rxjs';

interface Customer {
  _id: ObjectId;
  name: string;
}

interface Order {
  _id: number;
  total: number;
  customer?: ObjectId;
}

interface Topics {
  'order.paid': { payload: { orderId: number } };
  price: { payload: { sku: string }; answer: number };
}

/** As read from a file, where any setting may be missing. */
interface Settings {
  name?: string;
  concurrency?: number;
  timeout?: Duration;
  table?: string;
}

function totalOf(change: Change<Order>): number {
  return change.removed ? 0 : change.document.total;
}

async function main(mongoUrl: string, postgresUrl: string, settings: Settings): Promise<void> {
  const client = new MongoClient(mongoUrl);
  const db = client.db();
  const orders = db.collection<Order>('orders');
  const pool = new Pool({ connectionString: postgresUrl });
  pool.on('error', (error) => console.warn(error.message));
  await pool.query('CREATE TABLE revenue (total integer)');

  const tailrace = await createTailrace({
    client,
    database: db.databaseName,
    store: postgresStore(pool, { table: settings.table }),
    logger: false,
    stopTimeout: settings.timeout,
    onNotice(notice) {
      if (notice.type === 'failed') console.warn(notice.error.code);
    },
  });

  const revenue = await tailrace.subscribe<Order>({
    id: 'revenue',
    collection: 'orders',
    start: 'snapshot',
    filter: { where: { total: { $gt: 0 } } },
    timeout: settings.timeout,
    retry: { attempts: 3, when: (error) => !isTailraceError(error, 'HANDLER_TIMEOUT') },
    onFailure: 'dead-letter',
    transactional: true,
    async handler(change, { transaction }) {
      if (await orders.findOne({ _id: change.id })) {
        await transaction.query('INSERT INTO revenue VALUES ($1)', [totalOf(change)]);
      }
    },
  });

  const table = await sync(tailrace, {
    id: 'orders-table',
    collection: 'orders',
    concurrency: settings.concurrency,
    join: { customer: { from: 'customers', localField: 'customer' } },
    map: (order: Order, { customer }: { customer: Customer | null }) => ({ total: order.total, name: customer?.name }),
    to: postgresSink(pool, { table: 'orders', columns: { total: 'integer', name: 'text' } }),
  });

  const bus = await messaging<Topics, PoolClient>(tailrace, { name: settings.name });
  const paid = await bus.listen('order.paid', ({ payload }) => console.log(`paid ${payload.orderId.toFixed()}`), {
    group: 'mailer',
    concurrency: settings.concurrency,
  });
  await bus.answer('price', ({ payload }) => {
    if (payload.sku === 'saw') return 12;
    throw Object.assign(new Error('No such product'), { code: 'NO_SKU' });
  });

  const total = await bus.request('price', { sku: 'saw' }, { timeout: settings.timeout });
  try {
    await bus.request('price', { sku: 'axe' });
  } catch (error) {
    if (!isTailraceError(error)) throw error;
    if (isTailraceError(error, 'REMOTE_ERROR')) console.log(`refused ${error.cause?.code}: ${error.cause?.message}`);
    else console.log(`failed ${error.code}`);
  }

  const { insertedId: customer } = await db
    .collection<Customer>('customers')
    .insertOne({ _id: new ObjectId(), name: 'Ada' });
  await client.withSession((session) =>
    session.withTransaction(async () => {
      await orders.insertOne({ _id: 2, total, customer }, { session });
      await bus.publish('order.paid', { orderId: 2 }, { session, key: 2 });
    }),
  );
  for (const subscription of [paid, revenue, table]) await subscription.caughtUp();

  const changes$ = tailrace.use(reactiveModel).observe<Order>({ collection: 'orders', start: 'snapshot' });
  console.log(`observed ${totalOf(await firstValueFrom(changes$.pipe(filter(({ id }) => id === 2))))}`);
  const query = await tailrace.liveQuery<Order>({ collection: 'orders', sort: { total: -1 }, limit: 1 });
  console.log(`largest ${query.current()[0]?.total}`);

  const sums = await pool.query<{ sum: string }>('SELECT sum(total) FROM revenue');
  const names = await pool.query<{ name: string }>('SELECT name FROM orders WHERE total = 12');
  console.log(`revenue ${sums.rows[0]?.sum}, of which 12 from ${names.rows[0]?.name}`);

  await tailrace.close();
  await Promise.all([client.close(), pool.end()]);
}

void main(process.argv[2] ?? '', process.argv[3] ?? '', {});
