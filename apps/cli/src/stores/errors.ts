import { fieldOf } from '@tailrace/core/internal';
import { classifyPostgresError } from '@tailrace/store-postgres';

/** The library wraps the store's error, which wraps PostgreSQL's. */
const MOST_CAUSES = 10;

export const NO_TABLE = "The store's table does not exist";

export function isMissingTable(error: unknown): boolean {
  for (let link = error, depth = 0; depth < MOST_CAUSES; link = fieldOf(link, 'cause'), depth++) {
    if (classifyPostgresError(link) === 'missing-table') return true;
  }
  return false;
}
