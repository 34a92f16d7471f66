import { randomBytes } from 'node:crypto';
import { BSON, MongoClient, ObjectId } from 'mongodb';

export const COLLECTION = 'orders';
const LINES_AT_ONCE = 3000;

export interface Row {
  /** Counts up from zero, in the order of writing and of `_id`. */
  readonly n: number;
  readonly sentAt?: number;
  /** It was written during a backfill, and is not among the documents that are counted. */
  readonly isLive?: boolean;
}

/** A clock that all processes of a machine share. */
export const microseconds = () => Number(process.hrtime.bigint() / 1000n);

export const ORDER_BYTES = BSON.calculateObjectSize(order(0));

export async function writeOrders(
  url: string,
  count: number,
  { members = 1, lines = 3, ordered = true } = {},
): Promise<void> {
  await using client = await MongoClient.connect(url, { writeConcern: { w: members, journal: true } });
  const orders = client.db().collection(COLLECTION);
  const atOnce = Math.ceil(LINES_AT_ONCE / lines);
  for (let first = 0; first < count; first += atOnce) {
    await orders.insertMany(
      Array.from({ length: Math.min(atOnce, count - first) }, (_, n) => order(first + n, lines)),
      { ordered },
    );
  }
}

/** Many small fields, as real documents have. One long string would make decoding look free. */
export function order(n: number, lines = 3) {
  return {
    _id: new ObjectId(n.toString(16).padStart(24, '0')),
    n,
    status: 'open',
    placedAt: new Date(),
    customer: { id: new ObjectId(), name: `Customer ${n % 1000}`, email: `customer${n % 1000}@example.com` },
    address: { street: `${n % 200} Harbour Street`, city: 'Bergen', postcode: '5003', country: 'NO' },
    lines: Array.from({ length: lines }, (_, at) => ({
      sku: `SKU-${(n * (at + 1)) % 9973}`,
      quantity: at + 1,
      price: 9.5 * at + 9.75,
    })),
    note: randomBytes(36).toString('hex'),
  };
}
