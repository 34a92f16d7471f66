import { randomInt } from 'node:crypto';
import type { AnyBulkWriteOperation, Collection } from 'mongodb';
import type { Order } from './order.js';

export type WriteCounts = Record<'inserts' | 'updates' | 'deletes', number>;

type Write = AnyBulkWriteOperation<Order>;

export interface Shop {
  /** With `newest`, only that many of the latest orders are changed or cancelled. */
  write(count: number, newest?: number): Promise<WriteCounts>;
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
  function insert(customer = CUSTOMERS[randomInt(CUSTOMERS.length)]!): Write {
    open.push(++placed);
    return { insertOne: { document: { _id: placed, customer, status: 'placed', items: [item()] } } };
  }
  const actions: Record<keyof WriteCounts, (newest: number) => Write> = {
    inserts: () => insert(),
    updates(newest) {
      const status = randomInt(2) === 0 ? 'paid' : 'shipped';
      const filter = { _id: open[pick(newest)] };
      return { updateOne: { filter, update: { $set: { status }, $push: { items: item() } } } };
    },
    deletes(newest) {
      const [_id] = open.splice(pick(newest), 1);
      return { deleteOne: { filter: { _id } } };
    },
  };

  return {
    async place(customer) {
      await orders.bulkWrite([insert(customer)]);
    },
    async write(count, newest = Infinity) {
      interrupted.throwIfAborted();
      const kinds = Array.from({ length: count }, () => PATTERN[writes++ % PATTERN.length]!);
      const batch = kinds.map((kind) => ({ kind, write: actions[kind](newest) }));
      const counts = { inserts: 0, updates: 0, deletes: 0 };
      // One bulk write for each kind takes three round trips. Inserts go first and deletes last, so every write finds
      // its document.
      for (const kind of ['inserts', 'updates', 'deletes'] as const) {
        const ofKind = batch.filter((one) => one.kind === kind).map(({ write }) => write);
        if (ofKind.length > 0) await orders.bulkWrite(ofKind);
        counts[kind] = ofKind.length;
      }
      return counts;
    },
  };
}
