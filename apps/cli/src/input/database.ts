import type { FeedSource } from '@tailrace/core';
import { checkDatabaseName, messageOf } from '@tailrace/core/internal';
import { usageError } from './usage.js';

/** No database has a slash in its name. */
const PATTERN = /^\/(.*)\/([a-z]*)$/s;

/** Reads the values of `--database`: names, or one pattern between slashes. */
export function parseDatabases(values: readonly string[]): FeedSource['database'] {
  const [, source, flags] = values.map((value) => PATTERN.exec(value)).find(Boolean) ?? [];
  if (source === undefined) return values.length > 1 ? values.map(checkDatabaseName) : checkDatabaseName(values[0]);
  if (values.length > 1) throw usageError('--database takes names or one pattern. Put them all in the pattern.');
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw usageError(`--database is not a pattern that JavaScript reads: ${messageOf(error)}`);
  }
}
