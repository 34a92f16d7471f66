import type { Query } from './query.js';
import { missingTable, sqlStateOf, translateError } from './translate-error.js';

const NO_SUCH_TABLE = '42P01';
/** `IF NOT EXISTS` does not see a creation that is under way. The loser gets one of these once the winner has committed. */
const CREATED_BY_ANOTHER = new Set(['23505', '42P07', '42710']);

/**
 * Queries that create the table when they miss it, if there is a `createSql`. Trying the query first spares a user who
 * may not create: PostgreSQL checks that right even where the table exists.
 */
export function tableQuery(query: Query, table: string, createSql: string | undefined): Query {
  let seen = false;
  let creating: Promise<unknown> | undefined;

  function create(sql: string): Promise<unknown> {
    return (creating ??= query(sql)
      .catch((error: unknown) => {
        if (!CREATED_BY_ANOTHER.has(sqlStateOf(error))) throw error;
      })
      .finally(() => (creating = undefined)));
  }

  return async (text, values) => {
    const seenBefore = seen;
    try {
      const result = await query(text, values).catch(async (error: unknown) => {
        if (sqlStateOf(error) !== NO_SUCH_TABLE) throw error;
        // An empty table in its place would hide the loss of every position.
        if (seenBefore) throw missingTable(table, 'It was dropped or renamed while in use: restore it', error);
        if (createSql === undefined) throw missingTable(table, 'Create it with postgresStoreSql()', error);
        await create(createSql);
        return query(text, values);
      });
      seen = true;
      return result;
    } catch (error) {
      throw translateError(error, table);
    }
  };
}
