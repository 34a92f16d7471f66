import type { Collation } from '@tailrace/core';
import { mapInBatches, readAll, readFirst } from '@tailrace/core/internal';
import type { CollectionInfo, Db, MongoClient } from 'mongodb';
import type { Time } from '../position/token.js';
import { Code, codeOf } from './failure.js';
import { JoinedReads } from './joined-reads.js';
import { READ } from './read-options.js';
import type { Selection } from './selection.js';
import { databaseOf } from './target.js';

/** The catalogs of up to this many databases are cheap enough to read whenever a cursor opens. */
export const FEW_DATABASES = 8;

/** Names a collection in the deployment. */
export interface Namespace {
  readonly database: string;
  readonly name: string;
}

export interface CollectionFacts extends Namespace {
  readonly type: string;
  /** Empty if this user may not read it. */
  readonly uuid: string;
  /** `undefined` if this user may not read the collection's options. */
  readonly hasImages: boolean | undefined;
  readonly collation: Collation | undefined;
}

/**
 * Lists the collections with these names, or all of them. A user with rights on single collections gets only their
 * names.
 */
export async function readCatalog(
  db: Db,
  names: readonly string[] | undefined,
  signal: AbortSignal,
): Promise<CollectionFacts[]> {
  const list = (nameOnly: boolean) => {
    const options = { ...READ, signal, nameOnly, authorizedCollections: true };
    return readAll(db.listCollections<CollectionInfo>(names ? { name: { $in: names } } : {}, options));
  };
  const found = await list(false).catch((error: unknown) => {
    if (codeOf(error) !== Code.unauthorized) throw error;
    return list(true);
  });
  return found.map(({ name, type = 'collection', options, info }) => {
    // The server adds the version of its collation library, which is no part of what the user means.
    const { version: _, ...collation } = (options?.collation ?? {}) as Collation & { version?: string };
    return {
      database: db.databaseName,
      name,
      type,
      uuid: info?.uuid?.toString('hex') ?? '',
      hasImages: options && options.changeStreamPreAndPostImages?.enabled === true,
      collation: options?.collation && collation,
    };
  });
}

/** The names of the databases that exist, and in which this user has any right. */
export async function readDatabaseNames(db: Db, signal: AbortSignal): Promise<string[]> {
  const command = { listDatabases: 1, nameOnly: true, authorizedDatabases: true };
  const { databases } = await databaseOf(db, { database: 'admin' }).command(command, { ...READ, signal });
  return (databases as { name: string }[]).map(({ name }) => name);
}

/** The selected databases. Those that are selected by name need not exist. */
export async function readDatabases(db: Db, selection: Selection, signal: AbortSignal): Promise<readonly string[]> {
  return selection.databases ?? (await readDatabaseNames(db, signal)).filter((name) => selection.has(name));
}

/** Lists what is selected in these databases, views included. It costs one command for each database. */
export async function readSelected(
  db: Db,
  selection: Selection,
  databases: readonly string[],
  signal: AbortSignal,
): Promise<CollectionFacts[]> {
  const { names } = selection;
  const list = async (signal: AbortSignal) =>
    (await mapInBatches(databases, (database) => readCatalog(databaseOf(db, { database }), names, signal))).flat();
  // After an election every subscription asks at the same moment, so those that ask for many databases do it together.
  const key = JSON.stringify([databases, names]);
  const listed = await (databases.length > FEW_DATABASES ? readsOf(db.client).join(key, list, signal) : list(signal));
  return listed.filter(({ database, name }) => selection.has(database, name));
}

const joinedReads = new WeakMap<MongoClient, JoinedReads<CollectionFacts[]>>();

function readsOf(client: MongoClient): JoinedReads<CollectionFacts[]> {
  if (!joinedReads.has(client)) joinedReads.set(client, new JoinedReads());
  return joinedReads.get(client)!;
}

export interface Sharding {
  /** The field paths of the shard key. */
  readonly paths: string[];
  /** When the collection got that shard key. */
  readonly since: Time;
}

/** `undefined` if the collection is not sharded, or if this user may not read `config`. */
export async function readSharding(
  db: Db,
  { database, name }: Namespace,
  signal: AbortSignal,
): Promise<Sharding | undefined> {
  const collections = db.client
    .db('config')
    .collection<{ _id: string; key: object; timestamp: Time; unsplittable?: true }>('collections');
  try {
    const found = await readFirst(collections.find({ _id: `${database}.${name}` }, { ...READ, signal }));
    return found && !found.unsplittable ? { paths: Object.keys(found.key), since: found.timestamp } : undefined;
  } catch (error) {
    if (codeOf(error) === Code.unauthorized) return undefined;
    throw error;
  }
}

/** The paths of a collection's shard key. Empty if it is not sharded, or if this user may not read `config`. */
export async function readShardKey(db: Db, namespace: Namespace, signal: AbortSignal): Promise<string[]> {
  return (await readSharding(db, namespace, signal))?.paths ?? [];
}
