import { usageError } from './usage-error.js';

const URL_SCHEME = /(mongodb(\+srv)?|rediss?|postgres(ql)?):\/\//i;

/** A connection string is a valid name for a collection, so it would be waited for and its password shown. */
export function checkCollection(name: string): string {
  if (!URL_SCHEME.test(name)) return name;
  throw usageError('A connection string stands where the collection belongs. Put it after --url or --store.');
}

export function checkId(id: string): string {
  if (!URL_SCHEME.test(id)) return id;
  throw usageError('A connection string stands where an id belongs. Put it after --url or --store.');
}
