// Compiled with each release of Mongoose, and never run.
// oxlint-disable typescript/no-redundant-type-constituents, typescript/no-misused-spread -- the linter lacks a user's compiler settings, and one claim is about a spread
import { fromModel, type ChangeOf, type LeanOf } from '@tailrace/mongoose';
import { reactiveModel } from '@tailrace/reactive';
import { createTailrace, memoryStore, serveEvents } from '@tailrace/starter';
import type { Change, LiveEvent, LiveQuery, Subscription, TotalEvent } from '@tailrace/starter';
import { postgresStore } from '@tailrace/store-postgres';
import { sync, type Sink } from '@tailrace/sync';
import mongoose, { Schema, type ClientSession, type HydratedDocument, type Model, type Types } from 'mongoose';
import type { ServerResponse } from 'node:http';
import { Pool, type PoolClient } from 'pg';

/** Unlike `satisfies`, it is not content with `any`. */
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<A, B>(claim: Same<A, B>): void;

const tailrace = await createTailrace({ connection: mongoose.connection });
const id = 'job';

// An inferred schema

const Order = mongoose.model(
  'Order',
  new Schema({ total: { type: Number, required: true }, rates: { type: Map, of: Number }, lines: [{ sku: String }] }),
);
const lean = await Order.findOne().lean().orFail();
const hydrated = await Order.findOne().orFail();
const orders = fromModel(Order);
same<LeanOf<typeof Order>, typeof lean>(true);
same<typeof orders.connection, mongoose.Connection>(true);

const job = await orders.subscribe(tailrace, {
  id,
  skipRow: (row) => row.document?.total === 0,
  handler(change, { transaction }) {
    same<typeof change.id, Types.ObjectId>(true);
    same<typeof change.before, typeof lean | undefined>(true);
    same<typeof change.eventId, string>(true);
    same<typeof transaction, undefined>(true);
    if (change.removed) return;
    same<typeof change.document, typeof lean>(true);
    same<typeof change.document.total, number>(true);
    // @ts-expect-error -- a lean document has no methods
    void change.document.save();
  },
});
export const jobs: Subscription[] = [job];
await job.backfill({ where: { total: { $gt: 1 } }, ids: ['65a000000000000000000001'] });
for (const { change } of await job.deadLetters.list()) same<typeof change.before, typeof lean | undefined>(true);

await fromModel(Order, { hydrate: true }).subscribe(tailrace, {
  id,
  filter: { operations: ['insert'] },
  batchHandler: (changes) => same<(typeof changes)[number]['document'], typeof hydrated>(true),
});
await orders.subscribe(tailrace, {
  id,
  images: 'none',
  handler: (change) => change.removed || same<typeof change.document, typeof lean | undefined>(true),
});
await orders.subscribe(tailrace, {
  id,
  filter: { operations: ['insert', 'delete'] },
  handler: (change) => same<typeof change.document, typeof lean | undefined>(true),
});
declare const apart: (change: ChangeOf<typeof orders>) => void;
await orders.subscribe(tailrace, { id, filter: { operations: ['insert'] }, handler: apart });
await orders.subscribe(tailrace.use(reactiveModel), { id, handler: apart });

// @ts-expect-error -- a spread has no collection
await tailrace.subscribe({ ...orders, id, handler() {} });
// @ts-expect-error -- the model names the collection
await orders.subscribe(tailrace, { id, collection: 'other', handler() {} });
// @ts-expect-error -- one handler, not two
await orders.subscribe(tailrace, { id, handler() {}, batchHandler() {} });
// @ts-expect-error -- not a query
orders.where({ $or: 1 });
// @ts-expect-error -- not a model
fromModel(Order.schema);
// @ts-expect-error -- not a connection
await createTailrace({ connection: mongoose });

// An interface with methods and an id of its own

interface Product {
  _id: string;
  price: number;
}
type ProductModel = Model<Product, object, { label(): string }>;
const Product = mongoose.model<Product, ProductModel>('Product', new Schema({ _id: String, price: Number }));
await fromModel(Product).subscribe(tailrace, { id, handler: (change: Change<Product>) => change.document?.price });
await fromModel(Product, { hydrate: true }).subscribe(tailrace, {
  id,
  handler(change) {
    same<typeof change.id, string>(true);
    change.document?.label() satisfies string | undefined;
  },
});

// A class, as @nestjs/mongoose has it, and a discriminator

class Cat {
  name!: string;
}
declare const cats: Model<Cat>;
await fromModel(cats, { hydrate: true }).subscribe(tailrace, {
  id,
  handler: (change) => change.removed || (change.document satisfies HydratedDocument<Cat>),
});
const Kitten = cats.discriminator<Cat & { weeks: number }>('Kitten', new Schema({ weeks: Number }));
await fromModel(Kitten).subscribe(tailrace, {
  id,
  handler: (change) => change.removed || same<typeof change.document.weeks, number>(true),
});

// A repository that is generic in its documents

export async function follow<T extends { name: string }>(model: Model<T>) {
  await fromModel(model).subscribe(tailrace, { id, handler: (change) => [change.id, change.document] });
  await fromModel(model, { hydrate: true }).subscribe(tailrace, { id, handler: ({ document }) => document?.name });
}

// Transactions

await orders.subscribe(tailrace, {
  id,
  transactional: true,
  handler: (_, { transaction }) => same<typeof transaction.session, ClientSession>(true),
});
declare const flag: boolean;
await orders.subscribe(tailrace, {
  id,
  transactional: flag,
  // @ts-expect-error -- there may be no transaction
  handler: (_, { transaction }) => transaction.session,
});
await orders.subscribe(await createTailrace({ store: postgresStore(new Pool()) }), {
  id,
  transactional: true,
  handler: (_, { transaction }) => same<typeof transaction, PoolClient>(true),
});
const inMemory = await createTailrace({ store: memoryStore() });
await orders.subscribe(inMemory, { id, handler() {} });
// @ts-expect-error -- the store has no transactions
await orders.subscribe(inMemory, { id, transactional: true, handler() {} });

// Live queries, and the other models

const page = await orders.liveQuery(tailrace, { where: { total: { $gt: 1 } }, sort: { total: -1 }, skip: 1 });
same<typeof page, LiveQuery<typeof lean>>(true);
// @ts-expect-error -- it keeps no total
page.total();
(await orders.liveQuery(tailrace, { total: true })).total() satisfies number;
for await (const event of await orders.liveQuery(tailrace, { total: flag })) {
  same<typeof event, LiveEvent<typeof lean> | TotalEvent>(true);
}
const [row] = (await fromModel(Order, { hydrate: true }).liveQuery(tailrace)).current();
await row?.save();
declare const response: ServerResponse;
await serveEvents(response, orders.liveQuery(tailrace));
await serveEvents(response, orders.liveQuery(tailrace, { total: true }));

declare const to: Sink;
const { database, collection } = orders;
await sync(tailrace, { id, database, collection, filter: orders.filter({ where: { total: 1 } }), to });
tailrace.use(reactiveModel).observe<LeanOf<typeof Order>>({ id, collection, filter: { where: orders.where() } });
