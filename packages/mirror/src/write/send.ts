import { TailraceError } from '@tailrace/core';
import { messageOf, mongoCodeOf } from '@tailrace/core/internal';
import type { Collection } from 'mongodb';
import { readMetadata } from '../pair/metadata.js';
import { PRIMARY, type Side } from '../pair/side.js';
import type { Statement } from './statement.js';

/** A position is stored once a write has returned, so the write must survive an election. */
export const WRITE = { ...PRIMARY, writeConcern: { w: 'majority' }, checkKeys: false } as const;
/**
 * A pipeline that gives one row from any collection, even an empty one. `$documents` cannot be used before `$merge`: a
 * router of MongoDB 7.0 refuses that, and 8.3 needs the target's collation, which only a pipeline on the target
 * inherits.
 */
const ONE_ROW = [{ $limit: 1 }, { $facet: { rows: [{ $count: 'count' }] } }];

export const IMMUTABLE_FIELD = 66;
export const DUPLICATE_KEY = 11_000;
const FAILED_VALIDATION = 121;
const REJECTIONS = new Set([IMMUTABLE_FIELD, DUPLICATE_KEY, FAILED_VALIDATION]);
/** The server's message quotes the indexed values, which can be as large as a document. */
const LONGEST_MESSAGE = 500;

/** A statement that the target has rejected, because of its other rows or its validator. */
export interface Rejection {
  readonly statement: Statement;
  readonly code: number;
  readonly message: string;
}

interface SendOptions {
  readonly ordered: boolean;
  readonly bypassDocumentValidation?: true;
}

/**
 * Sends a batch of statements as one bulk write, or a single statement that needs its own command. The validator is
 * bypassed only after it has rejected a row, because the server refuses every bypassing write from a user who lacks
 * that privilege.
 */
export async function send(target: Side, batch: readonly Statement[], ordered: boolean, signal?: AbortSignal) {
  const sendWith = (options: SendOptions) =>
    target.call((collection) => rejectionsOf(collection, batch, options), signal);
  const rejections = await sendWith({ ordered });
  const invalid = rejections.find(({ code }) => code === FAILED_VALIDATION);
  if (!invalid) return rejections;

  const problem = `${target.label} cannot take the row ${target.describe(invalid.statement.key)}, which failed validation.`;
  if ((await readMetadata(target, signal)).encryption) {
    const reason = 'The validator demands encrypted fields, so it is not bypassed: that could store plaintext.';
    throw new TailraceError('INVALID_DOCUMENT', `${problem} ${reason} Correct the row in the source.`);
  }
  try {
    return await sendWith({ ordered, bypassDocumentValidation: true });
  } catch (error) {
    if (!(error instanceof TailraceError) || error.code !== 'UNAUTHORIZED') throw error;
    const advice = "Grant the user bypassDocumentValidation, or set the target's validationAction to 'warn'.";
    throw new TailraceError('UNAUTHORIZED', `${problem} ${advice}`, { cause: error.cause });
  }
}

async function rejectionsOf(collection: Collection, batch: readonly Statement[], options: SendOptions) {
  try {
    const { ordered, ...common } = { ...WRITE, ...options };
    const actions = batch.map(({ action }) => action);
    await (batch[0]!.ownCommand
      ? sendOwnCommand(collection, batch[0]!, common)
      : collection.bulkWrite(actions, { ...common, ordered }));
    return [];
  } catch (error) {
    if (!REJECTIONS.has(mongoCodeOf(error))) throw error;
    const { writeErrors = [] } = error as { writeErrors?: unknown };
    const listed = [writeErrors].flat() as { index: number; errmsg: string }[];
    return (listed.length > 0 ? listed : [{ index: 0, code: mongoCodeOf(error), errmsg: messageOf(error) }]).map(
      (each): Rejection => {
        const [code, message] = [mongoCodeOf(each), each.errmsg.slice(0, LONGEST_MESSAGE)];
        // The bulk error has the code of the first statement that failed, which would hide this statement's error.
        if (!REJECTIONS.has(code)) throw Object.assign(error as Error, { code, message });
        return { statement: batch[each.index]!, code, message };
      },
    );
  }
}

async function sendOwnCommand(collection: Collection, { address, action, seed }: Statement, common: typeof WRITE) {
  if (seed) {
    // With `whenMatched: 'keepExisting'`, the server would insert a field named "a.b" as a nested path.
    const merge = { into: collection.collectionName, whenMatched: [{ $replaceWith: '$$ROOT' }] };
    await collection.aggregate([...ONE_ROW, { $replaceWith: seed }, { $merge: merge }], common).toArray();
  }
  const options = { ...common, let: address.let };
  if ('deleteOne' in action) return collection.deleteOne(action.deleteOne.filter, options);
  if ('replaceOne' in action) {
    const { filter, replacement, upsert } = action.replaceOne;
    return collection.replaceOne(filter, replacement, { ...options, upsert });
  }
  const { filter, update, upsert } = action.updateOne;
  return collection.updateOne(filter, update, { ...options, upsert });
}
