// Dead letters are stored under these keys, so their text must never change.

import { createHash } from 'node:crypto';
import { isTailraceError, type Change, type Codec, type Document } from '@tailrace/core';
import { documentOf, elementsOf, FAR_DATE_KEY, valueKey } from '@tailrace/core/internal';

const MAX_KEY_LENGTH = 120;

/**
 * Short text that is equal for the changes of one key. It leaves the shard key out, because sharding, resharding or an
 * update can change that while the document stays the same. `home` is the feed's own database.
 */
export function keyOf(change: Change, keyBy: string | undefined, codec: Codec | undefined, home?: string): string {
  const prefix = prefixOf(change, home);
  if (keyBy !== undefined) return shortened(prefix + valueKey(valueOf(change, keyBy)));
  const text = `${prefix}${change.collection}$${valueKey(change.documentKey._id)}`;
  return shortened(text.includes(FAR_DATE_KEY) ? text + exactKeyOf(change, codec, onlyId) : text);
}

/**
 * The key including the shard key. A dead letter is stored under it too, because an earlier release looks for it there.
 */
export function storedKeyOf(
  change: Change,
  key: string,
  keyBy: string | undefined,
  codec: Codec | undefined,
  home?: string,
): string {
  if (keyBy !== undefined || Object.keys(change.documentKey).length === 1) return key;
  const text = prefixOf(change, home) + ofDocumentKey(change);
  return shortened(text.includes(FAR_DATE_KEY) ? text + exactKeyOf(change, codec, whole) : text);
}

/** No key of the feed's own database begins with "$", and no database has one in its name. */
function prefixOf({ database }: Change, home: string | undefined): string {
  return database === undefined || database === home ? '' : `$${database}$`;
}

function shortened(text: string): string {
  return text.length <= MAX_KEY_LENGTH ? text : `#${createHash('sha256').update(text).digest('base64url')}`;
}

const whole = (documentKey: Uint8Array) => Buffer.from(documentKey);
const onlyId = (documentKey: Uint8Array) => documentOf(elementsOf(documentKey).filter(({ name }) => name === '_id'));

/** Dates outside JavaScript's range all decode alike, so a key that holds one is told apart by its BSON. */
function exactKeyOf(change: Change, codec: Codec | undefined, part: (documentKey: Uint8Array) => Buffer): string {
  try {
    return codec ? part(codec.bson(change).documentKey).toString('hex') : '';
  } catch (error) {
    // A feed in memory has no BSON, so the decoded key is all there is.
    if (isTailraceError(error, 'UNSUPPORTED_SOURCE')) return '';
    throw error;
  }
}

function ofDocumentKey({ collection, documentKey }: Change): string {
  let text = collection;
  for (const name of Object.keys(documentKey).sort()) {
    text += name === '_id' ? `$${valueKey(documentKey._id)}` : `$${valueKey(name)}:${valueKey(documentKey[name])}`;
  }
  return text;
}

/** Looks in the same places as the server does. The document key holds a shard key's field under its dotted path. */
function valueOf({ documentKey, document, before }: Change, path: string): unknown {
  const names = path.split('.');
  if (names[0] === '_id') return at(documentKey, names);
  return at(documentKey, [path]) ?? at(document, names) ?? at(before, names);
}

function at(value: unknown, names: readonly string[]): unknown {
  const [name] = names;
  if (name === undefined) return value;
  if (Array.isArray(value)) return value.map((item) => at(item, names)).filter((item) => item !== undefined);
  const has = typeof value === 'object' && value !== null && Object.hasOwn(value, name);
  return has ? at((value as Document)[name], names.slice(1)) : undefined;
}
