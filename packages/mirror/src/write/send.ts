import type { Collection } from 'mongodb';
import { codeOf } from '../pair/failure.js';
import { PRIMARY, type Side } from '../pair/side.js';
import { statementOf, type ConditionalEdit, type Statement } from './statement.js';

/** A position is stored once a write has returned, so the write must outlast an election. */
const WRITE = { ...PRIMARY, writeConcern: { w: 'majority' }, checkKeys: false } as const;
/**
 * Gives one row from any collection, an empty one too. `$documents` would not do before `$merge`: a router of MongoDB 7.0
 * refuses that, and 8.3 needs the target's collation, which a pipeline on the target inherits.
 */
const ONE_ROW = [{ $limit: 1 }, { $facet: { rows: [{ $count: 'count' }] } }];
const IMMUTABLE_FIELD = 66;
const DUPLICATE_KEY = 11_000;

/** Makes the edits in their order. Making them twice changes nothing. */
export async function write(target: Side, edits: readonly ConditionalEdit[], signal?: AbortSignal): Promise<void> {
  for (const run of runsOf(target, edits)) {
    await target.ask(async (collection) => {
      try {
        await send(collection, run, true);
      } catch (error) {
        if (codeOf(error) !== IMMUTABLE_FIELD) throw error;
        for (const statement of run) await respell(collection, statement, signal);
      }
    }, signal);
  }
}

/** Makes the edits whose conditions hold. The caller reads again to learn which did. */
export async function attempt(target: Side, edits: readonly ConditionalEdit[], signal?: AbortSignal): Promise<void> {
  for (const run of runsOf(target, edits)) {
    await target.ask(async (collection) => {
      try {
        await send(collection, run, false);
      } catch (error) {
        const { writeErrors = [] } = error as { writeErrors?: unknown };
        if ([error, writeErrors].flat().some((each) => codeOf(each) !== DUPLICATE_KEY)) throw error;
      }
    }, signal);
  }
}

function runsOf({ codec }: Side, edits: readonly ConditionalEdit[]): Statement[][] {
  const runs: Statement[][] = [];
  for (const edit of edits) {
    const statement = statementOf(codec, edit);
    const run = runs.at(-1);
    if (run && !run[0]!.alone && !statement.alone) run.push(statement);
    else runs.push([statement]);
  }
  return runs;
}

function send(collection: Collection, run: readonly Statement[], ordered: boolean): Promise<unknown> {
  if (run[0]!.alone) return sendAlone(collection, run[0]!);
  const actions = run.map(({ action }) => action);
  return collection.bulkWrite(actions, { ...WRITE, ordered });
}

async function sendAlone(collection: Collection, { address, action, seed }: Statement): Promise<unknown> {
  if (seed) {
    // "keepExisting" would insert the name "a.b" as a path.
    const merge = { into: collection.collectionName, whenMatched: [{ $replaceWith: '$$ROOT' }] };
    await collection.aggregate([...ONE_ROW, { $replaceWith: seed }, { $merge: merge }], WRITE).toArray();
  }
  const options = { ...WRITE, let: address.let };
  if ('deleteOne' in action) return collection.deleteOne(action.deleteOne.filter, options);
  if ('replaceOne' in action) {
    const { filter, replacement, upsert } = action.replaceOne;
    return collection.replaceOne(filter, replacement, { ...options, upsert });
  }
  const { filter, update, upsert } = action.updateOne;
  return collection.updateOne(filter, update, { ...options, upsert });
}

/** Under a collation "a" and "A" are one `_id`, and only a delete lets one take the other's place. */
async function respell(collection: Collection, statement: Statement, signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted();
  try {
    await sendAlone(collection, statement);
  } catch (error) {
    if (codeOf(error) !== IMMUTABLE_FIELD) throw error;
    await collection.deleteOne(statement.address.filter, { ...WRITE, let: statement.address.let });
    await sendAlone(collection, statement);
  }
}
