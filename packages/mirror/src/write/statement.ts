import type { Codec, Document } from '@tailrace/core';
import { elementsOf } from '@tailrace/core/internal';
import type { Key } from '../bson/key.js';
import { addressOf, type Address } from '../pair/address.js';
import type { Edit } from './edits.js';

/** Together with its filter, a larger document could exceed the size that the driver allows in a bulk write. */
const LARGEST_IN_BULK = 4 * 1024 * 1024;
/** No document matches this, so an upsert with it can only insert. */
const NEVER = { _: { $in: [] } };

/**
 * When an edit is made: with `'absent'` only if the key has no row, and with an expression only if its row satisfies
 * that.
 */
export type Condition = 'absent' | Document;

export interface ConditionalEdit extends Edit {
  readonly condition?: Condition;
}

export type Action =
  | { readonly deleteOne: { filter: Document } }
  | { readonly replaceOne: { filter: Document; replacement: Document; upsert: boolean } }
  | { readonly updateOne: { filter: Document; update: Document[]; upsert: boolean } };

/** One edit, in the form that is sent to the server. */
export interface Statement {
  readonly key: Key;
  readonly address: Address;
  readonly action: Action;
  /**
   * An upsert cannot have an `$expr` filter. If the `_id` needs one, `$merge` first inserts the document from this
   * expression.
   */
  readonly seed: Document | undefined;
  /** Whether it needs its own command, and cannot be part of a bulk write. */
  readonly ownCommand: boolean;
}

export function statementOf(codec: Codec, { key, document, condition }: ConditionalEdit): Statement {
  const address = addressOf(codec, key);
  const guard = condition === 'absent' ? NEVER : condition && { $and: [{ $expr: condition }] };
  const filter = { ...address.filter, ...guard };
  const ownCommand = address.let !== undefined || (document?.length ?? 0) + key.length > LARGEST_IN_BULK;
  if (!document) return { key, address, action: { deleteOne: { filter } }, seed: undefined, ownCommand };

  const expression = codec.expression(document);
  const mayInsert = typeof condition !== 'object';
  const upsert = mayInsert && !address.let;
  // An update pipeline can write any document exactly, but costs the server more than a replacement.
  const action =
    '$literal' in expression && survivesReplace(document)
      ? { replaceOne: { filter, replacement: expression.$literal as Document, upsert } }
      : { updateOne: { filter, update: [{ $replaceWith: expression }], upsert } };
  return { key, address, action, seed: mayInsert && address.let ? expression : undefined, ownCommand };
}

const TIMESTAMP = 0x11;

/**
 * Whether `replaceOne` would store this document unchanged. At the top level, it does not accept a name that begins
 * with `$`, and the server turns Timestamp(0, 0) into the current time.
 */
function survivesReplace(document: Uint8Array): boolean {
  return elementsOf(document).every(
    ({ type, name, value }) => !name.startsWith('$') && !(type === TIMESTAMP && value.readBigUInt64LE() === 0n),
  );
}
