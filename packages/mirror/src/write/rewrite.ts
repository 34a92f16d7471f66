import type { Document } from '@tailrace/core';
import { BsonType, elementsOf } from '@tailrace/core/internal';
import { byteHash } from '../bson/hash.js';
import type { Key } from '../bson/key.js';
import { readInChunks, type Fits } from '../chunks.js';
import type { Pair } from '../pair/pair.js';
import type { Extractor, Side } from '../pair/side.js';
import type { ConditionalEdit } from './statement.js';
import { writeConditionally, type Refused } from './write.js';

/**
 * A condition can include the whole old document only up to this size, since it shares a 16 MB command with the new
 * one.
 */
const LARGEST_IN_CONDITION = 1024 * 1024;

/**
 * The only hash of a document that the server offers. It ignores the fractional part of a number, so it is used only if
 * the condition cannot include the whole document.
 */
const CHECKSUM = {
  $concat: [{ $toString: { $toHashedIndexKey: '$$ROOT' } }, ' ', { $toString: { $bsonSize: '$$ROOT' } }],
};
const CHECKSUMS: Extractor<string> = {
  projection: { stamp: CHECKSUM },
  keep(document) {
    const { value } = elementsOf(document).find(({ name }) => name === 'stamp')!;
    return value.toString('utf8', 4, value.length - 1);
  },
};

export interface RewriteContext {
  readonly pair: Pair;
  readonly signal: AbortSignal;
  /**
   * Called between a look-up and its deletes. It may throw to prevent them, since a dropped source seems to have no
   * rows.
   */
  readonly beforeDelete: () => Promise<void>;
}

export interface Rewritten {
  readonly refused: Refused;
  /**
   * For each differing key that was not refused, the `byteHash` of the document that was sent, or `undefined` for a
   * delete.
   */
  readonly sent: Map<Key, string | undefined>;
}

/** Writes each key that differs from the source, unless the target's row has changed since it was read. */
export async function rewrite(context: RewriteContext, keys: Iterable<Key>): Promise<Rewritten> {
  const { pair, signal, beforeDelete } = context;
  const { refused, sent }: Rewritten = { refused: new Map(), sent: new Map() };
  for await (const edits of readInChunks(keys, (chunk, fits) => readEdits(context, chunk, fits))) {
    const deletes = edits.filter(({ document }) => !document);
    const puts = edits.filter(({ document }) => document);
    if (deletes.length > 0) await beforeDelete();
    // Deletes are sent first, because an unordered bulk write runs them last, and a put may need a key that they free.
    await writeConditionally(pair.target, deletes, signal);
    for (const [key, message] of await writeConditionally(pair.target, puts, signal)) refused.set(key, message);
    for (const { key, document } of edits) if (!refused.has(key)) sent.set(key, document && byteHash(document));
  }
  return { refused, sent };
}

/** Deletes the target's rows with these keys, except those that equal the source's. Returns the keys that differed. */
export async function deleteOutdated(context: RewriteContext, keys: Iterable<Key>): Promise<Key[]> {
  const outdated: Key[] = [];
  for await (const edits of readInChunks(keys, (chunk, fits) => readEdits(context, chunk, fits))) {
    const deletes = edits
      .filter(({ condition }) => condition !== 'absent')
      .map((edit) => ({ ...edit, document: undefined }));
    if (deletes.length > 0) await context.beforeDelete();
    await writeConditionally(context.pair.target, deletes, context.signal);
    outdated.push(...deletes.map(({ key }) => key));
  }
  return outdated;
}

/** The target is read before the source. So the document in an edit is at least as new as the row that it replaces. */
async function readEdits({ pair, signal }: RewriteContext, keys: readonly Key[], fits: Fits) {
  const copies = await readCopies(pair.target, keys, fits, signal);
  // The target may have an equal `_id` with other bytes, such as 1.0 for 1. That row is in the way, so it gets an edit
  // too.
  const all = [...new Set([...keys, ...copies.keys()])];
  // The bytes are copied, because a view of them would keep the whole reply in memory.
  const keep = (document: Uint8Array, key: Key) => (fits(key, document) ? Buffer.from(document) : undefined);
  const originals = await pair.source.lookUp(all, { keep }, signal);
  return all.flatMap((key): ConditionalEdit[] => {
    const [document, copy] = [originals.get(key), copies.get(key)];
    if ((document && byteHash(document)) === copy?.hash) return [];
    return [{ key, document, condition: copy?.condition ?? 'absent' }];
  });
}

/** For each key that the target has, the row's hash and a condition that holds only while the row is unchanged. */
async function readCopies(target: Side, keys: readonly Key[], fits: Fits, signal: AbortSignal) {
  const keep = (document: Uint8Array, key: Key) => {
    const copy =
      document.length <= LARGEST_IN_CONDITION && fits(key, document) ? expressionOf(target, document) : undefined;
    return { hash: byteHash(document), condition: copy && ({ $eq: ['$$ROOT', copy] } as Document) };
  };
  const copies = await target.lookUp(keys, { keep }, signal);
  const withoutCondition = [...copies].filter(([, { condition }]) => !condition);
  const checksums = await target.lookUp(new Map(withoutCondition).keys(), CHECKSUMS, signal);
  for (const [key, copy] of withoutCondition) {
    if (checksums.has(key)) copy.condition = { $eq: [CHECKSUM, checksums.get(key)] };
    else copies.delete(key);
  }
  return copies;
}

function expressionOf({ codec }: Side, document: Uint8Array): Document | undefined {
  if (hasDeprecatedType(document)) return undefined;
  try {
    return codec.expression(document);
  } catch {
    // The target's row may be damaged in a way that keeps it from being decoded.
    return undefined;
  }
}

const DB_POINTER = 0x0c;

/** The driver cannot send these types back: it sends BSON's `undefined` as null, and a DBPointer as a document. */
function hasDeprecatedType(document: Uint8Array): boolean {
  return elementsOf(document).some(({ type, value }) =>
    type === BsonType.document || type === BsonType.array
      ? hasDeprecatedType(value)
      : type === BsonType.undefined || type === DB_POINTER,
  );
}
