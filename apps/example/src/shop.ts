import { randomInt } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Order } from './order.js';

export type Tally = Record<'inserts' | 'updates' | 'deletes', number>;

export interface Shop {
  write(count: number): Promise<Tally>;
}

const PATTERN = ['inserts', 'inserts', 'updates', 'inserts', 'updates', 'deletes'] as const;

/** Places orders, and changes and cancels earlier ones at random. */
export function openShop(orders: Collection<Order>, interrupted: AbortSignal): Shop {
  const open: number[] = [];
  let writes = 0;

  const item = () => ({ cents: randomInt(100, 5000), quantity: randomInt(1, 4) });
  const actions = {
    inserts() {
      open.push(writes);
      return orders.insertOne({ _id: writes, status: 'placed', items: [item()] });
    },
    updates() {
      const status = randomInt(2) === 0 ? 'paid' : 'shipped';
      return orders.updateOne({ _id: open[randomInt(open.length)] }, { $set: { status }, $push: { items: item() } });
    },
    deletes() {
      const [_id] = open.splice(randomInt(open.length), 1);
      return orders.deleteOne({ _id });
    },
  };

  return {
    async write(count) {
      const tally = { inserts: 0, updates: 0, deletes: 0 };
      for (let done = 0; done < count; done++) {
        interrupted.throwIfAborted();
        const kind = PATTERN[writes++ % PATTERN.length]!;
        await actions[kind]();
        tally[kind]++;
      }
      return tally;
    },
  };
}
