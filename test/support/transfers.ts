import { range } from './scene.js';

export const inTransaction = (client, work) =>
  client.withSession((session) => session.withTransaction(() => work(session)));

/** Accounts with these ids, whose balances always add up to zero. */
export async function openAccounts({ client, orders }, ids) {
  await orders.db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  await orders.insertMany(ids.map((_id) => ({ _id, balance: 0 })));
  const transfer = (from, to) =>
    inTransaction(client, async (session) => {
      await orders.updateOne({ _id: from }, { $inc: { balance: -1 } }, { session });
      await orders.updateOne({ _id: to }, { $inc: { balance: 1 } }, { session });
    });
  const balances = new Map();
  /** The sum of the balances after each batch. */
  const sums = [];
  const sizes = [];
  const batchHandler = (changes) => {
    for (const { id, document } of changes) balances.set(id, document.balance);
    sums.push([...balances.values()].reduce((sum, balance) => sum + balance, 0));
    sizes.push(changes.length);
  };
  /** Each pair of accounts makes its transfers at the same time as the others. */
  const transferAmong = (pairs, count) =>
    Promise.all(
      pairs.map(async ([from, to]) => {
        for (const _ of range(count)) await transfer(from, to);
      }),
    );
  return { transfer, transferAmong, batchHandler, balances, sums, sizes };
}
