import { randomInt } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Order } from './order.js';

export type Tally = Record<'inserts' | 'updates' | 'deletes', number>;

export interface Shop {
  /** With `newest`, only that many of the latest orders are changed or cancelled. */
  write(count: number, newest?: number): Promise<Tally>;
  place(customer?: string): Promise<void>;
}

const PATTERN = ['inserts', 'inserts', 'updates', 'inserts', 'updates', 'deletes'] as const;
const CUSTOMERS = ['Amara', 'Björn', 'Chiara', 'Dmitri', 'Esi', 'Farid', 'Greta', 'Hiro', 'Inês', 'Jonas', 'Kavya'];

/** Places orders, and changes and cancels earlier ones at random. */
export function openShop(orders: Collection<Order>, interrupted: AbortSignal): Shop {
  const open: number[] = [];
  let writes = 0;
  let placed = 0;

  const item = () => ({ cents: randomInt(100, 5000), quantity: randomInt(1, 4) });
  const pick = (newest: number) => randomInt(Math.max(0, open.length - newest), open.length);
  async function place(customer = CUSTOMERS[randomInt(CUSTOMERS.length)]!): Promise<void> {
    const _id = ++placed;
    await orders.insertOne({ _id, customer, status: 'placed', items: [item()] });
    open.push(_id);
  }
  const actions = {
    inserts: () => place(),
    updates(newest: number) {
      const status = randomInt(2) === 0 ? 'paid' : 'shipped';
      return orders.updateOne({ _id: open[pick(newest)] }, { $set: { status }, $push: { items: item() } });
    },
    deletes(newest: number) {
      const [_id] = open.splice(pick(newest), 1);
      return orders.deleteOne({ _id });
    },
  };

  return {
    place,
    async write(count, newest = Infinity) {
      const tally = { inserts: 0, updates: 0, deletes: 0 };
      for (let done = 0; done < count; done++) {
        interrupted.throwIfAborted();
        const kind = PATTERN[writes++ % PATTERN.length]!;
        await actions[kind](newest);
        tally[kind]++;
      }
      return tally;
    },
  };
}
