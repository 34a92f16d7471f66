import { elementsOf, TailraceError, type Document } from '@tailrace/core';
import { hasDeprecatedType } from '../bson/hazards.js';
import type { Key } from '../bson/key.js';
import { chunks } from '../chunks.js';
import { isStill } from '../pair/check-pair.js';
import type { Facts } from '../pair/facts.js';
import type { Pair } from '../pair/pair.js';
import type { Side, View } from '../pair/side.js';
import { attempt } from '../write/send.js';
import type { ConditionalEdit } from '../write/statement.js';
import type { Mismatch } from './compare.js';

const CHUNK_BYTES = 4 * 1024 * 1024;
const CHUNK_ROWS = 500;
/** A condition that holds a whole document shares one command of 16 MB with the new one. */
const LARGEST_QUOTED = 1024 * 1024;

/** A copy, so that it does not keep the whole reply. */
const WHOLE: View<Uint8Array> = { keep: (document) => Buffer.from(document) };

/** The server's only hash of a document. It is blind to a fraction, so it serves only where quoting cannot. */
const STAMP = {
  $concat: [{ $toString: { $toHashedIndexKey: '$$ROOT' } }, ' ', { $toString: { $bsonSize: '$$ROOT' } }],
};
const STAMPS: View<string> = {
  projection: { stamp: STAMP },
  keep(document) {
    const { value } = elementsOf(document).find(({ name }) => name === 'stamp')!;
    return value.toString('utf8', 4, value.length - 1);
  },
};

/**
 * Rewrites each key from the source, unless the target has changed since it was read. The target is read first, so
 * what the mirror wrote before that is no newer than what is written here.
 */
export async function mend(
  { source, target }: Pair,
  ofSource: Facts,
  mismatches: readonly Mismatch[],
  signal: AbortSignal,
) {
  for (const chunk of chunks(mismatches, CHUNK_BYTES, ({ bytes }) => Math.max(bytes, CHUNK_BYTES / CHUNK_ROWS))) {
    const keys = chunk.map(({ key }) => key);
    const conditions = await readConditions(target, keys, signal);
    const originals = await source.lookUp(keys, WHOLE, signal);
    const edits = keys
      .filter((key) => conditions.has(key) || originals.has(key))
      .map((key): ConditionalEdit => ({
        key,
        document: originals.get(key),
        condition: conditions.get(key) ?? 'absent',
      }));
    const deletes = edits.filter(({ document }) => !document);
    const puts = edits.filter(({ document }) => document);
    if (deletes.length > 0 && !(await isStill(source, ofSource, signal))) {
      const problem = `${source.label} was dropped or replaced during the repair, which has stopped to keep the copy.`;
      throw new TailraceError('COLLECTION_DROPPED', `${problem} Check the source before you repair again.`);
    }
    // Apart, because an unordered bulk write deletes last, and a put may need the place of what is deleted.
    await attempt(target, deletes, signal);
    await attempt(target, puts, signal);
  }
}

/** For each key that the target has, an expression that is true of that document as it is now. */
async function readConditions(target: Side, keys: readonly Key[], signal: AbortSignal): Promise<Map<Key, Document>> {
  const copies = await target.lookUp(keys, { keep: (document) => quoted(target, document) }, signal);
  const conditions = new Map<Key, Document>();
  const unquoted: Key[] = [];
  for (const [key, copy] of copies) {
    if (copy) conditions.set(key, { $eq: ['$$ROOT', copy] });
    else unquoted.push(key);
  }
  for (const [key, stamp] of await target.lookUp(unquoted, STAMPS, signal))
    conditions.set(key, { $eq: [STAMP, stamp] });
  return conditions;
}

function quoted({ codec }: Side, document: Uint8Array): Document | undefined {
  if (document.length > LARGEST_QUOTED || hasDeprecatedType(document)) return undefined;
  try {
    return codec.expression(document);
  } catch {
    // The damage may be just that the document cannot be decoded.
    return undefined;
  }
}
