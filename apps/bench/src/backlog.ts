import { randomBytes } from 'node:crypto';
import { createTailrace, type Position } from '@tailrace/starter';
import { BSON, MongoClient, ObjectId } from 'mongodb';

export const COLLECTION = 'orders';
const AT_ONCE = 1000;

export interface Row {
  readonly n: number;
}

/** Inserts that are waiting in the oplog, and the place before the first, for the driver and for Tailrace. */
export interface Backlog {
  readonly url: string;
  readonly count: number;
  readonly bytes: number;
  readonly time: { t: number; i: number };
  readonly position: Position;
}

export async function writeBacklog(url: string, count: number): Promise<Backlog> {
  await using client = await MongoClient.connect(url, { writeConcern: { w: 'majority' } });
  const orders = await client.db().createCollection(COLLECTION);
  const { operationTime } = await client.db().command({ hello: 1 });
  await using tailrace = await createTailrace({ url, logger: false, autoStart: false });
  const marker = await tailrace.subscribe({ id: 'start', collection: COLLECTION, durable: false, handler() {} });

  for (let first = 0; first < count; first += AT_ONCE) {
    await orders.insertMany(Array.from({ length: Math.min(AT_ONCE, count - first) }, (_, n) => order(first + n)));
  }
  const { position } = marker.status().partitions[0]!;
  const time = { t: operationTime.t, i: operationTime.i };
  return { url, count, bytes: BSON.calculateObjectSize(order(0)), time, position };
}

/** Many small fields, as real documents have. One long string would make decoding look free. */
function order(n: number) {
  return {
    _id: new ObjectId(),
    n,
    status: 'open',
    placedAt: new Date(),
    customer: { id: new ObjectId(), name: `Customer ${n % 1000}`, email: `customer${n % 1000}@example.com` },
    address: { street: `${n % 200} Harbour Street`, city: 'Bergen', postcode: '5003', country: 'NO' },
    lines: [1, 2, 3].map((line) => ({ sku: `SKU-${(n * line) % 9973}`, quantity: line, price: 9.5 * line + 0.25 })),
    note: randomBytes(36).toString('hex'),
  };
}
