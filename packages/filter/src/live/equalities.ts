import type { Document } from '@tailrace/core';
import { changesOnTheWire } from '../matcher/compile-matcher.js';
import { isOperators } from '../query/syntax.js';
import { bytesOf, OLD_BINARY } from '../values/compare.js';
import { nearestDouble } from '../values/compare-numbers.js';
import { isDocument, kindOf } from '../values/kind.js';
import { binaryText } from '../values/value-text.js';

export interface Equality {
  readonly path: string;
  readonly keys: readonly string[];
}

const DIGITS = /^\d+$/;

/** An equality, with the values that its keys were made from. */
export interface EqualityCondition extends Equality {
  readonly operands: readonly unknown[];
}

/** Finds the equality conditions of a checked query. Every match has one of `keys` among `keysAt(document, path)`. */
export function equalitiesOf(where: Document, collated: boolean): EqualityCondition[] {
  return Object.entries(where).flatMap(([path, condition]) => {
    if (path === '$and') return (condition as Document[]).flatMap((clause) => equalitiesOf(clause, collated));
    if (path.startsWith('$')) return [];
    return listsOf(condition).flatMap((operands) => {
      const keys = operands.map((operand) =>
        collated && typeof operand === 'string' ? undefined : keyOfOperand(operand),
      );
      return keys.every((key) => key !== undefined) ? [{ path, keys: [...new Set(keys)], operands }] : [];
    });
  });
}

function listsOf(condition: unknown): unknown[][] {
  if (!isOperators(condition)) return [[condition]];
  return [...('$eq' in condition ? [[condition.$eq]] : []), ...('$in' in condition ? [condition.$in] : [])];
}

function keyOfOperand(operand: unknown): string | undefined {
  const isOldBinary = kindOf(operand) === 'binData' && bytesOf(operand as Document)[1] === OLD_BINARY;
  return isOldBinary || changesOnTheWire(operand) ? undefined : keyOf(operand);
}

/**
 * Equal values have the same key, and unequal numbers may share one. Null has no key, since a missing field equals it.
 */
function keyOf(value: unknown): string | undefined {
  switch (kindOf(value)) {
    case 'string':
      return `s${value as string}`;
    case 'number':
      return `n${nearestDouble(value)}`;
    case 'bool':
      return value ? 't' : 'f';
    case 'objectId':
      return `o${(value as Document).toHexString()}`;
    case 'date':
      return `d${(value as Date).getTime()}`;
    case 'binData':
      return `b${binaryText(value as Document)}`;
    default:
      return undefined;
  }
}

/** The keys of the values at a path, following arrays. `undefined` means that any query on the path may match. */
export function keysAt(document: Document, path: string): readonly string[] | undefined {
  const keys: string[] = [];
  if (!collect(document, path.includes('.') ? path.split('.') : [path], 0, keys)) return undefined;
  return keys.length > 1 ? [...new Set(keys)] : keys;
}

/**
 * Adds to `keys`, and returns whether that is certainly all of them. Like the server, it skips an array directly in an
 * array.
 */
function collect(value: unknown, parts: readonly string[], depth: number, keys: string[]): boolean {
  const name = parts[depth];
  if (Array.isArray(value)) {
    if (name !== undefined && DIGITS.test(name)) return false;
    return value.every((item) => Array.isArray(item) || collect(item, parts, depth, keys));
  }
  if (name === undefined) {
    const key = keyOf(value);
    if (key !== undefined) return keys.push(key) > 0;
  } else if (isDocument(value)) {
    return !Object.hasOwn(value, name) || collect(value[name], parts, depth + 1, keys);
  }
  return kindOf(value) !== undefined;
}
