import { TailraceError, type FeedRequest, type Position } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { bsonOf, type Bson } from '../bson/library.js';
import { timeOfKey } from '../position/key.js';
import { dateOf, foreignPart, keyOf } from '../position/position.js';
import { readCatalog, type CollectionFacts } from '../server/catalog.js';
import { readDeployment, type Deployment } from '../server/deployment.js';
import { readNow } from '../server/probe.js';
import { planOf, type Plan } from './plan.js';
import type { Entry } from './cursor.js';
import { selectionOf, type Selection } from './selection.js';

/** What is true of the source right now. Taken before each opening, since collections and even clusters are replaced. */
export interface Survey {
  readonly db: Db;
  readonly bson: Bson;
  readonly selection: Selection;
  readonly deployment: Deployment;
  /** Those of the selection that exist. */
  readonly collections: readonly CollectionFacts[];
  readonly plan: Plan;
}

export async function survey(db: Db, request: FeedRequest): Promise<Survey> {
  const selection = selectionOf(request.source);
  const deployment = await readDeployment(db, request.signal);
  const listed = (await readCatalog(db, selection.names, request.signal)).filter(({ name }) => selection.has(name));
  const unfit = selection.names && listed.find(({ type }) => type !== 'collection');
  if (unfit) {
    const problem =
      unfit.type === 'view'
        ? 'is a view, which has no change stream. Watch the collection under it, with a filter.'
        : 'is a time-series collection, which has no change stream. Write what must be watched to an ordinary one.';
    throw new TailraceError('UNSUPPORTED_SOURCE', `${quote(unfit.name)} ${problem}`);
  }
  const collections = listed.filter(({ type }) => type === 'collection');
  return {
    db,
    bson: bsonOf(db),
    selection,
    deployment,
    collections,
    plan: planOf(request, selection, collections, db.client.options.serverApi?.strict === true, deployment.sharded),
  };
}

/** The server accepts a position from the future, or a quiet one from elsewhere, and silently skips changes. */
export async function checkPosition(found: Survey, id: string, position: Position, signal?: AbortSignal) {
  // Changes up to the positions from before a repartition are dropped, so a wrong one of those would skip some too.
  for (const each of new Set([position, ...found.plan.handled.flat()])) await checkOne(found, id, each, signal);
}

async function checkOne({ db, selection, deployment }: Survey, id: string, position: Position, signal?: AbortSignal) {
  const { t } = timeOfKey(keyOf(position));
  const foreign = foreignPart(position, deployment.prefix);
  const future = !foreign && t > deployment.seconds && t > (await readNow(db, selection, deployment, signal)).t;
  if (!foreign && !future) return;
  const problem = foreign ? `is from another ${foreign}` : `lies in the future (${dateOf(position).toISOString()})`;
  throw new TailraceError(
    'POSITION_MISMATCH',
    `The position of ${quote(id)} ${problem}. Check the URL and the store. If the source was restored or moved on ` +
      'purpose, start again with admin(id).reset({ to }).',
  );
}

/**
 * Whether a named collection has been made since the survey. It may be a view, or have a collation that the cursor does
 * not compare by. Asked before `entries` are given out, so that no position passes what the old cursor has missed.
 */
export async function hasAppeared(found: Survey, { filter, signal }: FeedRequest, entries: readonly Entry[]) {
  const missing = missingOf(found);
  const inheritsCollation = filter.where !== undefined && filter.collation === undefined;
  if (missing.length === 0 || (!inheritsCollation && typeof entries.at(-1) !== 'string')) return false;
  return (await readCatalog(found.db, missing, signal)).length > 0;
}

export function missingOf({ selection, collections }: Survey): string[] {
  return selection.names?.filter((name) => !collections.some((found) => found.name === name)) ?? [];
}
