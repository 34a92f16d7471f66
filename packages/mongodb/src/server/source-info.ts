import { TailraceError, type FeedSource, type Position } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { bsonOf, type Bson } from '../bson/library.js';
import { clusterTimeOf, dateOf, foreignPart } from '../position/position.js';
import { tokenAfter } from '../position/token.js';
import { readCatalog, type CollectionFacts } from './catalog.js';
import { readDeployment, type Deployment } from './deployment.js';
import { readNow } from './probe.js';
import { selectionOf, type Selection } from './selection.js';

/**
 * The current facts about the source. They are read before each cursor opens, since a collection or a cluster can be
 * replaced.
 */
export interface SourceInfo {
  readonly db: Db;
  readonly bson: Bson;
  readonly selection: Selection;
  readonly deployment: Deployment;
  /** The selected collections that exist. */
  readonly collections: readonly CollectionFacts[];
}

export async function readSourceInfo(db: Db, source: FeedSource, signal: AbortSignal): Promise<SourceInfo> {
  const selection = selectionOf(source, db.databaseName);
  const deployment = await readDeployment(db, signal);
  const listed = (await readCatalog(db, selection.names, signal)).filter(({ database, name }) =>
    selection.has(database, name),
  );
  const unsupported = selection.names && listed.find(({ type }) => type !== 'collection');
  if (unsupported) {
    const problem =
      unsupported.type === 'view'
        ? 'is a view, which has no change stream. Watch the collection under it, with a filter.'
        : 'is a time-series collection, which has no change stream. Write what must be watched to an ordinary one.';
    throw new TailraceError('UNSUPPORTED_SOURCE', `${quote(unsupported.name)} ${problem}`);
  }
  const collections = listed.filter(({ type }) => type === 'collection');
  return { db, bson: bsonOf(db), selection, deployment, collections };
}

/** The collections that are selected by name and do not exist. */
export function missingOf({ selection, collections }: SourceInfo): string[] {
  return selection.names?.filter((name) => !collections.some((each) => each.name === name)) ?? [];
}

/** The position just after the last write. */
export async function readHead(db: Db, source: FeedSource, signal: AbortSignal): Promise<Position> {
  const deployment = await readDeployment(db, signal);
  return deployment.prefix + tokenAfter(await readNow(db, selectionOf(source, db.databaseName), deployment, signal));
}

/**
 * The server accepts a position from the future or from another cluster, and then silently skips changes, so check
 * before opening.
 */
export async function checkPositions(
  { db, selection, deployment }: SourceInfo,
  id: string,
  positions: readonly Position[],
  signal: AbortSignal,
): Promise<void> {
  for (const position of new Set(positions)) {
    const { t } = clusterTimeOf(position);
    const foreign = foreignPart(position, deployment.prefix);
    const future = !foreign && t > deployment.seconds && t > (await readNow(db, selection, deployment, signal)).t;
    if (!foreign && !future) continue;
    const problem = foreign ? `is from another ${foreign}` : `lies in the future (${dateOf(position).toISOString()})`;
    throw new TailraceError(
      'POSITION_MISMATCH',
      `The position of ${quote(id)} ${problem}. Check the URL and the store. If the source was restored or moved on ` +
        'purpose, start again with admin(id).reset({ to }).',
    );
  }
}
