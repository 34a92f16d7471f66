import type { Document } from '@tailrace/core';
import { isDocument, kindOf } from '../values/kind.js';
import type { Sort } from './parse-sort.js';

/**
 * One field of a sort key. It holds the field's value, or is empty for an empty array, which sorts between MinKey and
 * null.
 */
export type Cell = readonly [] | readonly [value: unknown];
/** A cell for each field of the sort. */
export type SortKey = readonly Cell[];

/** The sort's paths as a tree, because paths that pass through the same array are read one element at a time. */
export interface SortTree {
  /** The index, in the sort, of the path that ends at this node. */
  column?: number;
  readonly children: Map<string, SortTree>;
}

/** The keys found under a node. They have cells only in the columns of that node and its descendants. */
interface Found {
  readonly keys: readonly SortKey[];
  readonly hasArray: boolean;
}

const DIGITS = /^\d+$/;

export function sortTreeOf(sort: Sort): SortTree {
  const root: SortTree = { children: new Map() };
  for (const [column, [path]] of sort.entries()) {
    let node = root;
    for (const part of path.split('.')) {
      if (!node.children.has(part)) node.children.set(part, { children: new Map() });
      node = node.children.get(part)!;
    }
    node.column = column;
  }
  return root;
}

/**
 * The keys that an index on the sort would hold for this document. The server sorts the document by the first of them.
 * Returns `undefined` if the keys are not certain.
 */
export function sortKeysOf(document: Document, tree: SortTree): readonly SortKey[] | undefined {
  return inValue(document, tree)?.keys;
}

function inField(value: unknown, node: SortTree): Found | undefined {
  if (!Array.isArray(value)) return inValue(value, node);
  if (node.children.size > 0 && node.column !== undefined) return undefined;
  if ([...node.children.keys()].some((name) => DIGITS.test(name))) return atIndex(value, node);
  if (value.length === 0) {
    return { keys: node.column === undefined ? inValue(null, node)!.keys : [keyWith(node, [])], hasArray: true };
  }

  const keys: SortKey[] = [];
  for (const item of value) {
    const found = inValue(item, node);
    if (!found) return undefined;
    for (const key of found.keys) keys.push(key);
  }
  return { keys, hasArray: true };
}

/**
 * Follows a numeric part of a path. That is certain only if the number must be an index, and no other array is
 * involved.
 */
function atIndex(array: readonly unknown[], node: SortTree): Found | undefined {
  const names = [...node.children.keys()];
  if (names.length > 1 || String(Number(names[0])) !== names[0]) return undefined;
  const name = names[0];
  const isPlain = (item: unknown) =>
    isDocument(item) ? !Object.hasOwn(item, name) : !Array.isArray(item) && kindOf(item) !== undefined;
  if (array.length === 0 || !array.every(isPlain)) return undefined;
  const index = Number(name);
  const found = inValue(index < array.length ? array[index] : null, node.children.get(name)!);
  return found && !found.hasArray ? { keys: found.keys, hasArray: true } : undefined;
}

function inValue(value: unknown, node: SortTree): Found | undefined {
  let keys = [keyWith(node, [value])];
  let hasArray = false;
  if (node.children.size > 0 && kindOf(value) === undefined) return undefined;
  for (const [name, child] of node.children) {
    const found = inField(isDocument(value) && Object.hasOwn(value, name) ? value[name] : null, child);
    // The server refuses to sort by parallel arrays.
    if (!found || (hasArray && found.hasArray)) return undefined;
    hasArray ||= found.hasArray;
    keys = keys.flatMap((key) => found.keys.map((more): SortKey => Object.assign([], key, more)));
  }
  return { keys, hasArray };
}

function keyWith({ column }: SortTree, cell: Cell): SortKey {
  const key: Cell[] = [];
  if (column !== undefined) key[column] = cell;
  return key;
}
