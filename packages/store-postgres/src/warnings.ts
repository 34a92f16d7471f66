import type { Query } from './client.js';

interface Durability {
  /** `pg_class.relpersistence`, or null while there is no table. */
  readonly persistence: string | null;
  readonly fsync: string;
}

const DURABILITY =
  'SELECT (SELECT relpersistence FROM pg_catalog.pg_class WHERE oid = to_regclass($1)) AS persistence, ' +
  "current_setting('fsync') AS fsync";

/** Never rejects, and creates nothing. If the server cannot be reached, the store's other calls report that. */
export async function readWarnings(query: Query, table: string): Promise<string[]> {
  try {
    return warningsOf((await query(DURABILITY, [table])).rows[0] as Durability, table);
  } catch {
    return [];
  }
}

function warningsOf({ persistence, fsync }: Durability, table: string): string[] {
  return [
    persistence === 'u' &&
      `The table ${table} is unlogged, so PostgreSQL empties it after a crash and no standby has its positions. ` +
        `Run ALTER TABLE ${table} SET LOGGED.`,
    persistence === 't' &&
      `The table ${table} is temporary, so its positions end with the connection. Create it with postgresStoreSql().`,
    fsync === 'off' &&
      'PostgreSQL runs with fsync off, so a crash of its machine can destroy the stored positions. Set fsync to on.',
  ].filter((warning) => warning !== false);
}
