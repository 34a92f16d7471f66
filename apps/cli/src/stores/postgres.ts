import { classifyPostgresError, postgresStore, type PostgresStoreOptions } from '@tailrace/store-postgres';
import { Pool } from 'pg';
import { CONNECT_MS, type StoreConnection } from './connection.js';
import { connectError } from './errors.js';

export async function openPostgres(url: string, options: PostgresStoreOptions): Promise<StoreConnection> {
  const pool = new Pool({ connectionString: url, connectionTimeoutMillis: CONNECT_MS, application_name: 'tailrace' });
  // The pool replaces an idle connection that breaks. Without a listener, Node would end the process.
  pool.on('error', () => {});
  const store = postgresStore(pool, options);
  try {
    (await pool.connect()).release();
  } catch (error) {
    throw connectError('PostgreSQL', url, error, classifyPostgresError(error) === 'refused');
  }
  return { store, close: () => pool.end() };
}
