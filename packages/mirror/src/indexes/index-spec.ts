import { isDeepStrictEqual } from 'node:util';
import type { Document } from '@tailrace/core';
import { BsonType, documentOf, elementsOf, subdocument } from '@tailrace/core/internal';
import { codeOf } from '../pair/failure.js';
import { PRIMARY, type Side } from '../pair/side.js';

const NAMESPACE_NOT_FOUND = 26;

/** They say how an index was built or is used, and not what it holds. */
const INCIDENTAL = new Set(['v', 'ns', 'background', 'name', 'hidden', 'expireAfterSeconds', 'storageEngine']);
/** A TTL on the target would delete rows by itself. The source's expiries arrive as deletes. */
const NOT_COPIED = new Set(['v', 'ns', 'background', 'expireAfterSeconds']);

/** An index other than that of `_id`, as the server lists it. */
export interface IndexSpec {
  readonly name: string;
  /** The specification as BSON, since decoding would reorder numeric names in its key. */
  readonly bytes: Uint8Array;
  /** Decoded. */
  readonly options: Document;
  /** Of its key, in order. */
  readonly paths: readonly string[];
}

export async function readIndexes(side: Side, signal?: AbortSignal): Promise<IndexSpec[]> {
  const listed = await side.ask(async (collection) => {
    try {
      return (await collection.listIndexes({ ...PRIMARY, raw: true }).toArray()) as Uint8Array[];
    } catch (error) {
      if (codeOf(error) !== NAMESPACE_NOT_FOUND) throw error;
      return [];
    }
  }, signal);
  return listed.flatMap((bytes): IndexSpec[] => {
    const options = side.driver.deserialize(bytes, { bsonRegExp: true });
    if (options.name === '_id_' || options.clustered) return [];
    const paths = elementsOf(subdocument(elementsOf(bytes), 'key')!).map(({ name }) => name);
    return [{ name: options.name, bytes, options, paths }];
  });
}

/** Whether two indexes hold the same entries under the same constraint, whatever their names. */
export function isEquivalent(a: IndexSpec, b: IndexSpec): boolean {
  return isDeepStrictEqual(a.paths, b.paths) && isDeepStrictEqual(essenceOf(a), essenceOf(b));
}

function essenceOf({ options }: IndexSpec): Document {
  const { version: _, ...collation } = options.collation ?? {};
  const matters = ([name, value]: [string, unknown]) =>
    !INCIDENTAL.has(name) && !name.endsWith('IndexVersion') && value !== false;
  return Object.fromEntries(Object.entries({ ...options, collation }).filter(matters));
}

/** What `createIndexes` on `target` takes to make the same index. */
export function creationSpecOf({ codec }: Side, { bytes, options }: IndexSpec): Document {
  const spec = codec.expression(documentOf(elementsOf(bytes).filter(({ name }) => !NOT_COPIED.has(name))));
  // Without one, the index would take the collection's collation.
  if (!options.collation) spec.$literal?.set('collation', { locale: 'simple' });
  return spec.$literal;
}

/** The index's `partialFilterExpression` as BSON, which is empty if it has none. */
export function partialFilterOf({ bytes }: IndexSpec): Uint8Array {
  return subdocument(elementsOf(bytes), 'partialFilterExpression') ?? documentOf([]);
}

/** The paths that a filter reads. */
export function pathsOfFilter(filter: Uint8Array): string[] {
  return elementsOf(filter).flatMap(({ name, type, value }) =>
    name.startsWith('$') && type === BsonType.array
      ? elementsOf(value).flatMap((branch) => pathsOfFilter(branch.value))
      : [name],
  );
}
