import { createHash } from 'node:crypto';
import type { Codec, Document } from '@tailrace/core';
import { BsonType, documentOf, elementsOf, type Element } from '@tailrace/core/internal';
import { partialFilterOf, pathsOfFilter, type IndexSpec } from '../indexes/index-spec.js';

const NULL = 0x0a;
const EMPTY_ARRAY_BYTES = 5;

/** `undefined` stands for a missing field, which an index holds as null. */
type Value = Element | undefined;

/** Whether the index is unique, and a query can search for its keys. That rules out text and geospatial indexes. */
export function isSearchableUnique({ options }: IndexSpec): boolean {
  return (
    (options.unique || options.prepareUnique) && Object.values(options.key).every((kind) => typeof kind !== 'string')
  );
}

export function collationOf({ options }: IndexSpec): { locale: string } {
  return options.collation ?? { locale: 'simple' };
}

/** Conditions that match the rows which a partial or sparse index includes. */
export function membershipOf(codec: Codec, index: IndexSpec): Document[] {
  const present = { $or: index.paths.map((path) => ({ [path]: { $exists: true } })) };
  return [codec.expression(partialFilterOf(index)).$literal ?? {}, index.options.sparse ? present : {}];
}

/**
 * A filter for the rows that share a key of the index with the document. It may match other rows too, because it does
 * not pair the values of two paths that lead through one array. Returns `undefined` if the driver cannot send a value.
 */
export function sameKeyFilter(codec: Codec, index: IndexSpec, document: Uint8Array): Document | undefined {
  const conditions: Document[] = [];
  for (const path of index.paths) {
    const values = valuesAt(document, path.split('.'));
    const operands = values.filter(isValue).map(({ type, value }) => operandOf(codec, type, value));
    if (operands.includes(undefined)) return undefined;
    // This uses `$eq`, because `$in` would treat a regular expression as a pattern.
    const tests: Document[] = operands.map((operand) => ({ $eq: operand }));
    if (!values.every(isValue)) tests.push({ $eq: null }, { $exists: false });
    conditions.push({ $or: tests.map((test) => ({ [path]: test })) });
  }
  return { $and: [...conditions, ...membershipOf(codec, index)] };
}

/** Equal for two versions of a row if they agree on every field that the index reads. */
export function indexedHash(index: IndexSpec, document: Uint8Array): string {
  const hash = createHash('sha256');
  for (const path of [...index.paths, ...pathsOfFilter(partialFilterOf(index))]) {
    for (const each of valuesAt(document, path.split('.'))) {
      hash.update(Buffer.of(each?.type ?? 0)).update(each?.value ?? '');
    }
    hash.update(path);
  }
  return hash.digest('base64');
}

function isValue(value: Value): value is Element {
  return value !== undefined && value.type !== NULL && value.type !== BsonType.undefined;
}

function operandOf(codec: Codec, type: number, value: Buffer): unknown {
  const ownCommand = documentOf([{ bytes: Buffer.from([type, 0x76, 0]) }, { bytes: value }]);
  return codec.expression(ownCommand).$literal?.get('v');
}

/**
 * The values that an index holds for a path. An array at the end of the path gives each of its elements, and an array
 * along the path is searched element by element.
 */
function valuesAt(container: Uint8Array, [name, ...rest]: readonly string[]): Value[] {
  const element = elementsOf(container).find((each) => each.name === name);
  if (!element) return [undefined];
  if (element.type !== BsonType.array) {
    if (rest.length === 0) return [element];
    return element.type === BsonType.document ? valuesAt(element.value, rest) : [undefined];
  }
  if (element.value.length === EMPTY_ARRAY_BYTES) return [rest.length === 0 ? element : undefined];
  const items = elementsOf(element.value);
  if (rest.length === 0) return items;
  // A number in a path is also a position in the array.
  if (items.some((item) => item.name === rest[0])) return valuesAt(element.value, rest);
  return items.flatMap(({ type, value }) => (type === BsonType.document ? valuesAt(value, rest) : [undefined]));
}
