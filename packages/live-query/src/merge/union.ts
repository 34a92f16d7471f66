import type { Document } from '@tailrace/core';
import { deepFreeze, isPlainObject } from '@tailrace/core/internal';
import type { Row } from '../result/row.js';

/** A row of the union, with the members' rows that it was made from. */
export interface Joined extends Row {
  readonly parts: readonly Row[];
}

/**
 * Lists each document once, with the fields of all its rows. If those rows have not changed since `previous`, the
 * result holds the same object as before.
 */
export function union(results: readonly (readonly Row[])[], previous: readonly Joined[]): Joined[] {
  const partsOf = new Map<string, Row[]>(previous.map(({ key }) => [key, []]));
  for (const rows of results) for (const row of rows) if (!partsOf.get(row.key)?.push(row)) partsOf.set(row.key, [row]);
  return [...partsOf.values()].flatMap((parts, at) => {
    const old = previous[at];
    if (parts.length === 0) return [];
    if (old?.parts.length === parts.length && parts.every((part, index) => part === old.parts[index])) return old;
    const document = deepFreeze(parts.map((part) => part.document).reduce((a, b) => joined(a, b) as Document));
    return { ...parts[0]!, document, parts };
  });
}

/**
 * Merges deeply, since two projections may keep different parts of one subdocument or array. In a conflict, `a` wins.
 */
function joined(a: unknown, b: unknown): unknown {
  if (a === b) return a;
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length === b.length) return a.map((item, at) => joined(item, b[at]));
    // A projection with a path into an array drops the elements that have no fields, so the lengths can differ.
    const [long, short] = a.length > b.length ? [a, b] : [b, a];
    const hasFields = (item: unknown) => isPlainObject(item) || Array.isArray(item);
    if (long.filter(hasFields).length !== short.length) return a;
    let at = 0;
    return long.map((item) => (hasFields(item) ? joined(item, short[at++]) : item));
  }
  if (!isPlainObject(a) || !isPlainObject(b)) return a;
  const ofA = Object.entries(a).map(([name, value]) => [name, Object.hasOwn(b, name) ? joined(value, b[name]) : value]);
  return Object.fromEntries([...ofA, ...Object.entries(b).filter(([name]) => !Object.hasOwn(a, name))]);
}
