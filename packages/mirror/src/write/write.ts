import type { Key } from '../bson/key.js';
import type { Side } from '../pair/side.js';
import { groupsOfOneKind, lastEdits, type Edit } from './edits.js';
import { IMMUTABLE_FIELD, send, type Rejection } from './send.js';
import { statementOf, type ConditionalEdit, type Statement } from './statement.js';

/** The rows that a unique index of the target has refused, each with the server's message. */
export type Refused = Map<Key, string>;

/** Applies the edits in order, and returns those that were refused. Applying them twice does no harm. */
export async function write(target: Side, edits: readonly Edit[], signal?: AbortSignal): Promise<Refused> {
  for (const batch of batchesOf(target, edits)) {
    if ((await send(target, batch, true, signal)).length > 0) return writeSkippingRejections(target, edits, signal);
  }
  return new Map();
}

/** Applies the edits whose conditions hold, in any order. The caller must read again to learn which were applied. */
export async function writeConditionally(
  target: Side,
  edits: readonly ConditionalEdit[],
  signal?: AbortSignal,
): Promise<Refused> {
  const rejections = await sendUnordered(target, edits, signal);
  return new Map(rejections.map(({ statement, message }) => [statement.key, message]));
}

/**
 * An ordered write stops at its first rejection. This goes on, and keeps only the order between deletes and upserts.
 */
async function writeSkippingRejections(target: Side, edits: readonly Edit[], signal: AbortSignal | undefined) {
  const refused: Refused = new Map();
  for (const group of groupsOfOneKind(edits)) {
    const distinct = lastEdits(group);
    const otherEncoding = new Set<Key>();
    for (const { statement, code, message } of await sendUnordered(target, distinct, signal)) {
      if (code === IMMUTABLE_FIELD) otherEncoding.add(statement.key);
      else refused.set(statement.key, message);
    }
    // Under a collation, "a" and "A" can be the same `_id`. To replace one with the other, the row must be deleted
    // first.
    for (const edit of distinct.filter(({ key }) => otherEncoding.has(key))) {
      await writeConditionally(target, [{ key: edit.key, document: undefined }], signal);
      for (const [key, message] of await writeConditionally(target, [edit], signal)) refused.set(key, message);
    }
  }
  return refused;
}

async function sendUnordered(target: Side, edits: readonly ConditionalEdit[], signal: AbortSignal | undefined) {
  const rejections: Rejection[][] = [];
  for (const batch of batchesOf(target, edits)) rejections.push(await send(target, batch, false, signal));
  return rejections.flat();
}

function batchesOf({ codec }: Side, edits: readonly ConditionalEdit[]): Statement[][] {
  const batches: Statement[][] = [];
  for (const edit of edits) {
    const statement = statementOf(codec, edit);
    const batch = batches.at(-1);
    if (batch && !batch[0]!.ownCommand && !statement.ownCommand) batch.push(statement);
    else batches.push([statement]);
  }
  return batches;
}
