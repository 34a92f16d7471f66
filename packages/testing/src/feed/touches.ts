import type { UpdateDescription } from '@tailrace/core';

/**
 * How array indexes compare. With `'named'`, a write to `tags.1` does not touch `tags.0`. With `'any'` it does, which
 * is what a query's paths need.
 */
type Indexes = 'named' | 'any';

const isIndex = (part: string | undefined) => part !== undefined && /^\d+$/.test(part);

/** Whether an update writes one of the paths, or a parent or a child of one. */
export function touches(update: UpdateDescription, paths: readonly string[], indexes: Indexes): boolean {
  return [...Object.keys(update.updatedFields), ...update.removedFields].some((written) =>
    paths.some((path) => overlap(written.split('.'), path.split('.'), indexes)),
  );
}

function overlap([first, ...written]: string[], [name, ...listed]: string[], indexes: Indexes): boolean {
  if (first !== name) return false;
  if (listed.length === 0) return true;
  // A number in the written path may be an array index that the listed path leaves out.
  const skipsIndexes = indexes === 'any' || !isIndex(listed[0]);
  for (let at = 0; at < written.length; at++) {
    if (overlap(written.slice(at), listed, indexes)) return true;
    if (!skipsIndexes || !isIndex(written[at])) return false;
  }
  return true;
}
