// What an example in the docs may use without declaring it.
import type { Subscription, Tailrace } from '@tailrace/starter';
import type { Db, MongoClient } from 'mongodb';

declare global {
  interface Order {
    _id: string;
    status: string;
    total: number;
    [field: string]: unknown;
  }
  const tailrace: Tailrace;
  const subscription: Subscription;
  const client: MongoClient;
  const db: Db;
  const index: { put(order: Order): Promise<void>; remove(id: string): Promise<void> };
}
