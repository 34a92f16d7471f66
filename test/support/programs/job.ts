// Handles what is new since its last run, writes one order itself, and closes. It must then exit unaided.

import { createTailrace } from '@tailrace/starter';
import { MongoClient, ObjectId } from 'mongodb';

interface Order {
  _id: number;
  total: number;
  customer?: ObjectId;
}

async function main(url: string, id: number): Promise<void> {
  const tailrace = await createTailrace({ url });
  const subscription = await tailrace.subscribe<Order>({
    id: 'order-log',
    collection: 'orders',
    start: 'snapshot',
    handler(change) {
      if (change.removed) return;
      const { _id, customer } = change.document;
      console.log(`${change.type} ${_id}${customer instanceof ObjectId ? ' of a customer' : ''}`);
    },
  });
  await subscription.caughtUp();

  const client = new MongoClient(url);
  await client.db().collection<Order>('orders').insertOne({ _id: id, total: 12, customer: new ObjectId() });
  await client.close();

  await subscription.caughtUp();
  await tailrace.close();
}

void main(process.argv[2] ?? '', Number(process.argv[3]));
