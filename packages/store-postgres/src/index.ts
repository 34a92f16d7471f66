export { classifyPostgresError, type PostgresErrorKind } from './classify-error.js';
export type { PostgresLike, PostgresPoolLike, PostgresTransaction } from './client.js';
export { postgresStore } from './postgres-store.js';
export { postgresStoreSql, type PostgresStoreOptions } from './table.js';
