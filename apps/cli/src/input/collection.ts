import { usageError } from './usage-error.js';

/** A connection string is a valid name for a collection, so it would be waited for and its password shown. */
export function checkCollection(name: string): string {
  if (!/mongodb(\+srv)?:\/\//i.test(name)) return name;
  throw usageError('A connection string stands where the collection belongs. Put it after --url.');
}
