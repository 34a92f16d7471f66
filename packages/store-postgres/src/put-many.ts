import type { StoreWrite } from '@tailrace/core';
import type { Query } from './client.js';

/**
 * Many compare-and-sets on different keys, in one statement. A statement keeps its locks until it ends, so each takes
 * them in the same order: the rows to update by key, and then the new keys. An insert would wait for another statement's
 * update of its key, which breaks that order, so a key that exists is left out first.
 */
export async function compareAndSetAll(query: Query, table: string, writes: readonly StoreWrite[]): Promise<boolean[]> {
  // These names would hide a table of the same name, so they are ones that nobody gives a table.
  const statement = `
    WITH "(asked)" AS (
      SELECT * FROM json_to_recordset($1::json) AS asked (key text, revision text, value text, expected text)
    ), "(locked)" AS (
      SELECT stored.key FROM ${table} stored
      JOIN "(asked)" asked ON stored.key = asked.key AND stored.revision = asked.expected
      ORDER BY stored.key COLLATE "C" FOR UPDATE OF stored
    ), "(updated)" AS (
      UPDATE ${table} stored SET revision = asked.revision, value = asked.value FROM "(asked)" asked
      WHERE stored.key = ANY (ARRAY(SELECT key FROM "(locked)"))
        AND stored.key = asked.key AND stored.revision = asked.expected
      RETURNING stored.key
    ), "(inserted)" AS (
      INSERT INTO ${table} (key, revision, value)
      SELECT key, revision, value FROM "(asked)" asked
      WHERE expected IS NULL AND NOT EXISTS (SELECT FROM ${table} stored WHERE stored.key = asked.key)
      ORDER BY key COLLATE "C" ON CONFLICT (key) DO NOTHING
      RETURNING key
    )
    SELECT key FROM "(updated)" UNION ALL SELECT key FROM "(inserted)"`;
  const asked = writes.map(({ record: { key, revision, value }, expected }) => ({ key, revision, value, expected }));
  const { rows } = await query(statement, [JSON.stringify(asked)]);
  const written = new Set((rows as { key: string }[]).map(({ key }) => key));
  return writes.map(({ record }) => written.has(record.key));
}
