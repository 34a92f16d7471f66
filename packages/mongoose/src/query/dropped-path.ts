import type { Document } from '@tailrace/core';
import { isPlainObject } from '@tailrace/core/internal';

/**
 * The path of a condition that `given` has and `cast` lacks, if there is one. With `strictQuery`, Mongoose silently drops
 * a condition on a path that the schema does not have, and the query then selects more documents.
 */
export function droppedPath(given: Document, cast: Document | undefined, parent = ''): string | undefined {
  for (const [key, value] of Object.entries(given)) {
    const isOperator = key.startsWith('$');
    const path = isOperator ? parent : parent === '' ? key : `${parent}.${key}`;
    const isKept = cast !== undefined && Object.hasOwn(cast, key);
    if (!isKept && !isOperator) return path;
    const inner = conditionsIn(key, value, isKept ? cast[key] : undefined).map((pair) => droppedPath(...pair, path));
    const dropped = inner.find((each) => each !== undefined) ?? (isKept ? undefined : key);
    if (dropped !== undefined) return dropped;
  }
  return undefined;
}

const NESTING_OPERATORS = new Set(['$and', '$or', '$nor', '$not', '$all', '$elemMatch']);

/** Pairs the conditions under a key with what has become of them. A subdocument to compare with is no condition. */
function conditionsIn(key: string, given: unknown, cast: unknown): [Document, Document | undefined][] {
  const holdsConditions = key.startsWith('$') ? NESTING_OPERATORS.has(key) : isPlainObject(given) && hasOperator(given);
  if (!holdsConditions) return [];
  const casts: unknown[] = [cast].flat();
  return [given].flat().flatMap((each, index) => {
    const counterpart = casts[index];
    if (!isPlainObject(each) || (key === '$all' && !hasOperator(each))) return [];
    return counterpart === undefined || isPlainObject(counterpart) ? [[each, counterpart]] : [];
  });
}

const hasOperator = (document: Document) => Object.keys(document).some((key) => key.startsWith('$'));
