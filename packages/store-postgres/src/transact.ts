import { TailraceError } from '@tailrace/core';
import { markAsLoss } from './is-transient.js';
import { Loan } from './loan.js';
import type { PooledClient, PostgresPoolLike } from './pool.js';
import type { Query, QueryResult } from './query.js';
import { sqlStateOf, translateError } from './translate-error.js';

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const IN_FAILED_TRANSACTION = '25P02';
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

  async function query(text: string, values?: string[]): Promise<QueryResult> {
    if (loan.isReady && loan.lent.getTransactionStatus?.() === OUTSIDE_TRANSACTION) {
      const message =
        'A handler may not send COMMIT or ROLLBACK. Return to commit, throw to roll back, or use a savepoint.';
      throw new TailraceError('INVALID_STATE', message);
    }
    try {
      return (await loan.lent.query(text, values)) as QueryResult;
    } catch (error) {
      throw sqlStateOf(error) === IN_FAILED_TRANSACTION ? rolledBack() : translateError(error, table);
    }
  }

  let ended = false;
  try {
    await loan.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = ${timeout}`);
    await work(loan.lent, query);
    loan.takeBack();
    const { command } = await loan.query('COMMIT');
    ended = true;
    if (command !== 'COMMIT') throw rolledBack();
  } catch (error) {
    loan.takeBack();
    if (!ended && loan.isReady) ended = await loan.query('ROLLBACK').then(Boolean, () => false);
    throw error;
  } finally {
    loan.release(ended);
  }
}

async function connect(pool: PostgresPoolLike, table: string): Promise<PooledClient> {
  try {
    return (await pool.connect()) as unknown as PooledClient;
  } catch (error) {
    const translated = translateError(error, table);
    if (translated === error && !(error as { permanent?: boolean }).permanent) markAsLoss(error);
    throw translated;
  }
}

function rolledBack(): Error {
  return new Error(
    'PostgreSQL rolled the transaction back, because a statement failed and the handler went on. Let the error ' +
      'through, or put a savepoint around a statement that may fail.',
  );
}
