import type { Document } from '@tailrace/core';
import { elementsOf } from '@tailrace/core/internal';
import { byteHash } from '../bson/hash.js';
import { hasDeprecatedType } from '../bson/hazards.js';
import type { Key } from '../bson/key.js';
import { readInChunks, type Fits } from '../pair/byte-limit.js';
import type { Pair } from '../pair/pair.js';
import type { Side, View } from '../pair/side.js';
import type { ConditionalEdit } from './statement.js';
import { attempt, type Refused } from './write.js';

/** A condition that holds a whole document shares one command of 16 MB with the new one. */
const LARGEST_QUOTED = 1024 * 1024;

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

export interface RewriteContext {
  readonly pair: Pair;
  readonly signal: AbortSignal;
  /** Called between a look-up and its deletes. A dropped source seems to have lost every row, so this may throw. */
  readonly beforeDelete: () => Promise<void>;
}

export interface Rewritten {
  readonly refused: Refused;
  /** For each other key that differed, the `byteHash` of the document that was sent, or nothing for a delete. */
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
    // Apart, because an unordered bulk write deletes last, and a put may need the place of what is deleted.
    await attempt(pair.target, deletes, signal);
    for (const [key, message] of await attempt(pair.target, puts, signal)) refused.set(key, message);
    for (const { key, document } of edits) if (!refused.has(key)) sent.set(key, document && byteHash(document));
  }
  return { refused, sent };
}

/** Deletes the target's rows of these keys, but never one that equals the source's. Gives the keys that differed. */
export async function deleteOutdated(context: RewriteContext, keys: Iterable<Key>): Promise<Key[]> {
  const outdated: Key[] = [];
  for await (const edits of readInChunks(keys, (chunk, fits) => readEdits(context, chunk, fits))) {
    const deletes = edits
      .filter(({ condition }) => condition !== 'absent')
      .map((edit) => ({ ...edit, document: undefined }));
    if (deletes.length > 0) await context.beforeDelete();
    await attempt(context.pair.target, deletes, context.signal);
    outdated.push(...deletes.map(({ key }) => key));
  }
  return outdated;
}

/** The target is read first, so what the mirror wrote before that is no newer than the document in the edit. */
async function readEdits({ pair, signal }: RewriteContext, keys: readonly Key[], fits: Fits) {
  const copies = await readCopies(pair.target, keys, fits, signal);
  // The target may hold an `_id` in another spelling, such as 1.0 for 1, which is then in the way.
  const all = [...new Set([...keys, ...copies.keys()])];
  // A copy of the bytes does not keep the whole reply.
  const keep = (document: Uint8Array, key: Key) => (fits(key, document) ? Buffer.from(document) : undefined);
  const originals = await pair.source.lookUp(all, { keep }, signal);
  return all.flatMap((key): ConditionalEdit[] => {
    const [document, copy] = [originals.get(key), copies.get(key)];
    if ((document && byteHash(document)) === copy?.hash) return [];
    return [{ key, document, condition: copy?.condition ?? 'absent' }];
  });
}

/** For each key that the target has, its hash and an expression that is true of that document as it is now. */
async function readCopies(target: Side, keys: readonly Key[], fits: Fits, signal: AbortSignal) {
  const keep = (document: Uint8Array, key: Key) => {
    const copy = document.length <= LARGEST_QUOTED && fits(key, document) ? quoted(target, document) : undefined;
    return { hash: byteHash(document), condition: copy && ({ $eq: ['$$ROOT', copy] } as Document) };
  };
  const copies = await target.lookUp(keys, { keep }, signal);
  const unquoted = [...copies].filter(([, { condition }]) => !condition);
  const stamps = await target.lookUp(new Map(unquoted).keys(), STAMPS, signal);
  for (const [key, copy] of unquoted) {
    if (stamps.has(key)) copy.condition = { $eq: [STAMP, stamps.get(key)] };
    else copies.delete(key);
  }
  return copies;
}

function quoted({ codec }: Side, document: Uint8Array): Document | undefined {
  if (hasDeprecatedType(document)) return undefined;
  try {
    return codec.expression(document);
  } catch {
    // The damage may be just that the document cannot be decoded.
    return undefined;
  }
}
