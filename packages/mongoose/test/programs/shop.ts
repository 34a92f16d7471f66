// A strict program with no cast, for Mongoose 8 and 9. Give it the URL of a replica set: it places an order, prints what
// its handlers make of it, and exits.

import { fromModel, type ChangeOf } from '@tailrace/mongoose';
import { createTailrace } from '@tailrace/starter';
import mongoose, { Schema, type Types } from 'mongoose';

interface Customer {
  name: string;
  email: string;
  spent: number;
  passwordHash?: string;
}

const Customer = mongoose.model<Customer>(
  'Customer',
  new Schema<Customer>({
    name: { type: String, required: true },
    email: { type: String, required: true, lowercase: true },
    spent: { type: Number, default: 0 },
    passwordHash: { type: String, select: false },
  }),
);

const Order = mongoose.model(
  'Order',
  new Schema(
    {
      customer: { type: Schema.Types.ObjectId, ref: 'Customer', required: true },
      status: { type: String, enum: ['open', 'confirmed'], default: 'open', required: true },
      lines: [{ sku: { type: String, required: true }, price: { type: Number, required: true } }],
    },
    {
      timestamps: true,
      methods: {
        total() {
          return this.lines.reduce((sum, line) => sum + line.price, 0);
        },
      },
    },
  ),
);

interface RushOrder {
  customer: Types.ObjectId;
  lines: { sku: string; price: number }[];
  due: Date;
}

const RushOrder = Order.discriminator<RushOrder>('RushOrder', new Schema({ due: { type: Date, required: true } }));

const orders = fromModel(Order, { hydrate: true });
const rushOrders = fromModel(RushOrder);
const customers = fromModel(Customer);

await mongoose.connect(process.argv[2] ?? 'mongodb://localhost/shop');
const tailrace = await createTailrace({ connection: orders.connection, logger: false });
const ann = await Customer.create({ name: 'Ann', email: 'ann@example.com', passwordHash: 'secret' });

const billing = await orders.subscribe(tailrace, {
  id: 'billing',
  filter: { operations: ['insert'], where: { customer: ann._id.toHexString() } },
  transactional: true,
  async handler({ document: order }, { transaction: { session } }) {
    await Customer.updateOne({ _id: order.customer }, { $inc: { spent: order.total() } }, { session });
    order.status = 'confirmed';
    await order.save({ session });
    console.log(`handled insert of ${order.lines.map((line) => line.sku).join(' and ')} for ${order.total()}`);
  },
});

async function dispatch(changes: ChangeOf<typeof rushOrders>[]): Promise<void> {
  for (const change of changes) {
    if (change.removed) continue;
    const exists = await RushOrder.exists({ _id: change.id });
    if (exists) console.log(`dispatched a rush order that is due in ${change.document.due.getUTCFullYear()}`);
  }
}

const dispatching = await rushOrders.subscribe(tailrace, {
  id: 'dispatch',
  filter: { where: { due: { $gte: '2030-01-01' } }, changed: ['due'] },
  retry: { attempts: 3 },
  onFailure: 'dead-letter',
  batchHandler: dispatch,
});

const best = await customers.liveQuery(tailrace, {
  where: { _id: ann._id, email: 'ANN@example.com', spent: { $gt: 0 } },
  sort: { spent: -1 },
  limit: 10,
  total: true,
});

await billing.pause();
const lines = [
  { sku: 'saw', price: 12 },
  { sku: 'axe', price: 30 },
];
await RushOrder.create({ customer: ann._id, lines, due: new Date('2031-05-01') });
await dispatching.caughtUp();
await billing.resume();
await billing.caughtUp();

for await (const [first] of best.results()) {
  if (!first) continue;
  console.log(
    `${first.name} is first of ${best.total()} with ${first.spent}, and hides ${first.passwordHash ?? 'her hash'}`,
  );
  break;
}
for (const { change } of await dispatching.deadLetters.list())
  console.log(change.id.toHexString(), change.document?.due);

await tailrace.close();
await mongoose.disconnect();
