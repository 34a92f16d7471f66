import type { Document } from '@tailrace/core';
import { frozen, isPlain, type Row } from '../result/row.js';

/** A row of the union, with the rows that it was made of. */
export interface Joined extends Row {
  readonly parts: readonly Row[];
}

/** Each document once, with the fields of all its rows. One whose rows are as in `previous` is the same object. */
export function union(results: readonly (readonly Row[])[], previous: readonly Joined[]): Joined[] {
  const partsOf = new Map<string, Row[]>(previous.map(({ key }) => [key, []]));
  for (const rows of results) for (const row of rows) if (!partsOf.get(row.key)?.push(row)) partsOf.set(row.key, [row]);
  return [...partsOf.values()].flatMap((parts, at) => {
    const old = previous[at];
    if (parts.length === 0) return [];
    if (old?.parts.length === parts.length && parts.every((part, index) => part === old.parts[index])) return old;
    const document = frozen(parts.map((part) => part.document).reduce((a, b) => joined(a, b) as Document));
    return { ...parts[0]!, document, parts };
  });
}

/** Projections may each keep other parts of one subdocument, also within an array. Where they disagree, `a` holds. */
function joined(a: unknown, b: unknown): unknown {
  if (a === b) return a;
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length === b.length) return a.map((item, at) => joined(item, b[at]));
    // A path into an array drops the elements that have no fields.
    const [long, short] = a.length > b.length ? [a, b] : [b, a];
    const hasFields = (item: unknown) => isPlain(item) || Array.isArray(item);
    if (long.filter(hasFields).length !== short.length) return a;
    let at = 0;
    return long.map((item) => (hasFields(item) ? joined(item, short[at++]) : item));
  }
  if (!isPlain(a) || !isPlain(b)) return a;
  const ofA = Object.entries(a).map(([name, value]) => [name, Object.hasOwn(b, name) ? joined(value, b[name]) : value]);
  return Object.fromEntries([...ofA, ...Object.entries(b).filter(([name]) => !Object.hasOwn(a, name))]);
}
