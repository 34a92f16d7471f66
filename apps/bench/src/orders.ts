import { randomBytes } from 'node:crypto';
import { BSON, MongoClient, ObjectId } from 'mongodb';

export const COLLECTION = 'orders';
const AT_ONCE = 1000;

export interface Row {
  /** Counts up from zero, in the order of writing and of `_id`. */
  readonly n: number;
}

export const ORDER_BYTES = BSON.calculateObjectSize(order(0));

export async function writeOrders(url: string, count: number, members = 1): Promise<void> {
  await using client = await MongoClient.connect(url, { writeConcern: { w: members, journal: true } });
  const orders = client.db().collection(COLLECTION);
  for (let first = 0; first < count; first += AT_ONCE) {
    await orders.insertMany(Array.from({ length: Math.min(AT_ONCE, count - first) }, (_, n) => order(first + n)));
  }
}

/** Many small fields, as real documents have. One long string would make decoding look free. */
function order(n: number) {
  return {
    _id: new ObjectId(n.toString(16).padStart(24, '0')),
    n,
    status: 'open',
    placedAt: new Date(),
    customer: { id: new ObjectId(), name: `Customer ${n % 1000}`, email: `customer${n % 1000}@example.com` },
    address: { street: `${n % 200} Harbour Street`, city: 'Bergen', postcode: '5003', country: 'NO' },
    lines: [1, 2, 3].map((line) => ({ sku: `SKU-${(n * line) % 9973}`, quantity: line, price: 9.5 * line + 0.25 })),
    note: randomBytes(36).toString('hex'),
  };
}
