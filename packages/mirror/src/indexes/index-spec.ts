import { isDeepStrictEqual } from 'node:util';
import type { Document } from '@tailrace/core';
import { BsonType, documentOf, elementsOf, mongoCodeOf, subdocument } from '@tailrace/core/internal';
import { PRIMARY, type Side } from '../pair/side.js';

const NAMESPACE_NOT_FOUND = 26;

/** Options that say how an index was built or is used, and not what it holds. */
const INCIDENTAL = new Set(['v', 'ns', 'background', 'name', 'hidden', 'expireAfterSeconds', 'storageEngine']);
/** A TTL index would make the target delete rows by itself. Rows that expire in the source arrive as deletes. */
const NOT_COPIED = new Set(['v', 'ns', 'background', 'expireAfterSeconds']);

/** An index other than that of `_id`, as the server lists it. */
export interface IndexSpec {
  readonly name: string;
  /** The specification as BSON, since decoding would reorder numeric names in its key. */
  readonly bytes: Uint8Array;
  /** The decoded specification. */
  readonly options: Document;
  /** The paths of the index's key, in order. */
  readonly paths: readonly string[];
}

export async function readIndexes(side: Side, signal?: AbortSignal): Promise<IndexSpec[]> {
  const listed = await side.call(async (collection) => {
    try {
      return (await collection.listIndexes({ ...PRIMARY, raw: true }).toArray()) as Uint8Array[];
    } catch (error) {
      if (mongoCodeOf(error) !== NAMESPACE_NOT_FOUND) throw error;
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
  return isDeepStrictEqual(a.paths, b.paths) && isDeepStrictEqual(significantOptionsOf(a), significantOptionsOf(b));
}

function significantOptionsOf({ options }: IndexSpec): Document {
  const { version: _, ...collation } = options.collation ?? {};
  const matters = ([name, value]: [string, unknown]) =>
    !INCIDENTAL.has(name) && !name.endsWith('IndexVersion') && value !== false;
  return Object.fromEntries(Object.entries({ ...options, collation }).filter(matters));
}

/** The specification to pass to the target's `createIndexes` to make the same index. */
export function creationSpecOf({ codec }: Side, { bytes, options }: IndexSpec): Document {
  const spec = codec.expression(documentOf(elementsOf(bytes).filter(({ name }) => !NOT_COPIED.has(name))));
  // Without an explicit collation, the index would inherit the collection's.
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
