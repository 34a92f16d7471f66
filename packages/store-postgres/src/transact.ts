import { isTailraceError, TailraceError } from '@tailrace/core';
import { fieldOf } from '@tailrace/core/internal';
import { classifyPostgresError } from './classify-error.js';
import { markAsStoreFailure } from './is-transient.js';
import { Loan } from './loan.js';
import type { PooledClient, PostgresPoolLike } from './pool.js';
import type { Query, QueryResult } from './query.js';
import { translateError } from './translate-error.js';

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const OUTSIDE_TRANSACTION = 'I';

/** One attempt. `work` gets the client for the handler, and a way to run the store's own statements. */
export async function transact(
  pool: PostgresPoolLike,
  table: string,
  idleMs: number,
  work: (client: PooledClient, query: Query) => Promise<void>,
): Promise<void> {
  // Zero would turn the timeout off.
  const timeout = Math.min(Math.max(Math.ceil(idleMs), 1), LONGEST_TIMEOUT_MS);
  const loan = new Loan(await connect(pool, table), timeout);
  /** The failure of a statement that the store sent itself. */
  let ownFailure: unknown;

  async function query(text: string, values?: string[]): Promise<QueryResult> {
    if (loan.isReady && loan.lent.getTransactionStatus?.() === OUTSIDE_TRANSACTION) {
      const message =
        'A handler may not send COMMIT or ROLLBACK. Return to commit, throw to roll back, or use a savepoint.';
      throw new TailraceError('INVALID_STATE', message);
    }
    try {
      return (await loan.lent.query(text, values)) as QueryResult;
    } catch (error) {
      const kind = classifyPostgresError(error);
      if (kind === 'aborted') throw loan.storeFailure ?? rolledBack();
      if (kind === 'idle' || isTailraceError(error)) throw error;
      throw (ownFailure = translateError(error, table));
    }
  }

  let ended = false;
  let reusable = true;
  try {
    await loan.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = ${timeout}`).catch((error: unknown) => {
      throw translateError(error, table);
    });
    await work(loan.lent, query);
    loan.takeBack();
    const swallowed = loan.storeFailure;
    const { command } = await loan.query('COMMIT');
    ended = true;
    if (command !== 'COMMIT') throw swallowed ?? rolledBack();
  } catch (error) {
    loan.takeBack();
    const storeFailure = ownFailure ?? loan.storeFailure;
    // A new connection may reach another server, where this one leads to a former primary.
    reusable = classifyPostgresError(storeFailure) !== 'unavailable';
    if (!ended && loan.isReady) ended = await loan.query('ROLLBACK').then(Boolean, () => false);
    if (markAsStoreFailure(error, storeFailure !== undefined)) throw error;
    throw storeFailure ?? error;
  } finally {
    loan.release(ended && reusable);
  }
}

async function connect(pool: PostgresPoolLike, table: string): Promise<PooledClient> {
  try {
    return (await pool.connect()) as unknown as PooledClient;
  } catch (error) {
    const translated = translateError(error, table);
    if (translated === error && !fieldOf(error, 'permanent')) markAsStoreFailure(error);
    throw translated;
  }
}

function rolledBack(): Error {
  return new Error(
    'PostgreSQL rolled the transaction back, because a statement failed and the handler went on. Let the error ' +
      'through, or put a savepoint around a statement that may fail.',
  );
}
