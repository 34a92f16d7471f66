// Two fields of a session that the driver's types leave out, and that it offers no other way to read. A session works only
// with its `client`, which need not be Tailrace's. Its `transaction` is a new object for each transaction, whereas the public
// `txnNumber` changes only with the first command. test/transactions.test.ts fails if a driver changes either.

import type { ClientSession, MongoClient } from 'mongodb';

/** Gives `undefined` for anything that is not a session. */
export function clientOfSession(session: unknown): MongoClient | undefined {
  const { client, inTransaction } = Object(session) as { client?: MongoClient; inTransaction?: unknown };
  return typeof inTransaction === 'function' && typeof client?.db === 'function' ? client : undefined;
}

/** Stands for the transaction that the session is in, if any. */
export function transactionOf(session: ClientSession): object | undefined {
  return session.inTransaction() ? (session as unknown as { transaction: object }).transaction : undefined;
}
