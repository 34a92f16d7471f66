import type { Document } from '@tailrace/core';

/** Whether a projection leaves the whole of that field in a document. The `_id` is always in the document key. */
export function keepsPath(projection: Document | undefined, path: string): boolean {
  if (typeof projection !== 'object' || projection === null || isWithin(path, '_id')) return true;
  const all = flatten(projection, '');
  const rules = all.length > 1 ? all.filter(([name]) => name !== '_id') : all;
  if (rules.some(([, keeps]) => keeps)) return rules.some(([name, keeps]) => keeps && isWithin(path, name));
  return !rules.some(([name]) => isWithin(path, name) || isWithin(name, path));
}

const isWithin = (path: string, parent: string) => path === parent || path.startsWith(`${parent}.`);

function flatten(projection: Document, prefix: string): [path: string, keeps: boolean][] {
  return Object.entries(projection).flatMap(([name, value]): [string, boolean][] =>
    value?.constructor === Object && prefix.length < 1000
      ? flatten(value, `${prefix}${name}.`)
      : [[prefix + name, Number(value) !== 0]],
  );
}
