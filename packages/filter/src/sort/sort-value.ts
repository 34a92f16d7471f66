import type { Document } from '@tailrace/core';
import { compareDecoded, type Order } from '../values/compare.js';
import { fieldsOf, kindOf } from '../values/kind.js';
import type { Sort } from './parse-sort.js';
import { sortKeysOf, type Cell, type SortKey, type SortTree } from './sort-keys.js';

/** Everything that a document's place in the order depends on, under any collation. */
export interface SortValue {
  readonly keys?: readonly SortKey[];
  /** If the keys are not certain, the top-level fields that they would come from. */
  readonly fields?: readonly Cell[];
  /** The field names, in order. That order affects how a subdocument sorts, but deep equality ignores it. */
  readonly names: readonly string[];
}

export function sortValueOf(document: Document, tree: SortTree): SortValue {
  const top = fieldsOf(document) ?? document;
  const keys = sortKeysOf(top, tree);
  if (keys) return { keys, names: namesIn(keys) };
  const fields = [...tree.children.keys()].map((name): Cell => (Object.hasOwn(top, name) ? [top[name]] : []));
  return { fields, names: namesIn(fields) };
}

function namesIn(value: unknown, names: string[] = []): string[] {
  if (Array.isArray(value)) {
    for (const item of value) namesIn(item, names);
    return names;
  }
  for (const [name, field] of Object.entries(fieldsOf(value) ?? {})) {
    names.push(name);
    namesIn(field, names);
  }
  return names;
}

/** Orders sort values as the server orders their documents. */
export function sortOrder(sort: Sort, collated: boolean): (a: SortValue, b: SortValue) => Order {
  const directions = sort.map(([, direction]) => direction);
  // The first key is cached, because a value is compared many times and may have many keys.
  const firsts = new WeakMap<readonly SortKey[], SortKey | undefined>();

  function compareKeys(a: SortKey, b: SortKey): Order {
    for (let column = 0; column < directions.length; column++) {
      const order = compareCells(a[column]!, b[column]!, collated);
      if (order !== 0) return order === undefined ? undefined : order * directions[column]!;
    }
    return 0;
  }

  function findFirst(keys: readonly SortKey[]): SortKey | undefined {
    const first = keys.reduce((best, key) => ((compareKeys(key, best) ?? 0) < 0 ? key : best));
    return keys.every((key) => key === first || (compareKeys(first, key) ?? 1) <= 0) ? first : undefined;
  }

  function firstOf({ keys }: SortValue): SortKey | undefined {
    if (keys === undefined || keys.length === 1) return keys?.[0];
    if (!firsts.has(keys)) firsts.set(keys, findFirst(keys));
    return firsts.get(keys);
  }

  return (a, b) => {
    const left = firstOf(a);
    const right = firstOf(b);
    return left && right && compareKeys(left, right);
  };
}

function compareCells(a: Cell, b: Cell, collated: boolean): Order {
  if (a.length === 1 && b.length === 1) return compareDecoded(a[0], b[0], collated);
  const left = sideOfEmpty(a);
  const right = sideOfEmpty(b);
  return left === undefined || right === undefined ? undefined : left - right;
}

function sideOfEmpty(cell: Cell): Order {
  if (cell.length === 0) return 0;
  const kind = kindOf(cell[0]);
  return kind && (kind === 'minKey' ? -1 : 1);
}
