import type { Collation } from '@tailrace/core';
import { readAll, readFirst } from '@tailrace/core/internal';
import type { CollectionInfo, Db } from 'mongodb';
import type { Time } from '../position/token.js';
import { Code, codeOf } from './failure.js';
import { READ } from './read-options.js';

export interface CollectionFacts {
  readonly database: string;
  readonly name: string;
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

export interface Sharding {
  /** The field paths of the shard key. */
  readonly paths: string[];
  /** When the collection got that shard key. */
  readonly since: Time;
}

/** `undefined` if the collection is not sharded, or if this user may not read `config`. */
export async function readSharding(db: Db, name: string, signal: AbortSignal): Promise<Sharding | undefined> {
  const collections = db.client
    .db('config')
    .collection<{ _id: string; key: object; timestamp: Time; unsplittable?: true }>('collections');
  try {
    const found = await readFirst(collections.find({ _id: `${db.databaseName}.${name}` }, { ...READ, signal }));
    return found && !found.unsplittable ? { paths: Object.keys(found.key), since: found.timestamp } : undefined;
  } catch (error) {
    if (codeOf(error) === Code.unauthorized) return undefined;
    throw error;
  }
}

/** The paths of a collection's shard key. Empty if it is not sharded, or if this user may not read `config`. */
export async function readShardKey(db: Db, name: string, signal: AbortSignal): Promise<string[]> {
  return (await readSharding(db, name, signal))?.paths ?? [];
}
