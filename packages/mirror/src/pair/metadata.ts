import type { Document } from '@tailrace/core';
import type { CollectionInfo, Db } from 'mongodb';
import { databaseOf } from '../driver-internals/database-of.js';
import { isRefusal } from './errors.js';
import { PRIMARY, type Side } from './side.js';

/**
 * What a side's server reports about itself and the collection. A field is `undefined` if it does not apply, or if this
 * user may not read it.
 */
export interface Metadata {
  readonly database: string;
  readonly name: string;
  /** The process id of the primary. It is `undefined` if a router or a secondary has answered. */
  readonly primaryId: string | undefined;
  /** The id of the sharded cluster, if a router has answered. */
  readonly clusterId: string | undefined;
  readonly uuid: string | undefined;
  /** `missing`, `collection`, `capped collection`, `extractor` or `timeseries`. */
  readonly kind: string;
  readonly collation: Document | 'simple' | undefined;
  /** Whether the collection has Queryable Encryption, or a validator that demands encrypted fields. */
  readonly encryption: 'queryable' | 'validator' | undefined;
}

export function readMetadata(side: Side, signal?: AbortSignal): Promise<Metadata> {
  return side.call(async (collection) => {
    const [db, name] = [databaseOf(collection), collection.collectionName];
    const [hello, entry] = await Promise.all([db.command({ hello: 1 }, PRIMARY), readEntry(db, name)]);
    const isRouter = hello.msg === 'isdbgrid';
    const { version: _, ...collation } = entry?.options?.collation ?? {};
    return {
      database: db.databaseName,
      name,
      primaryId: hello.isWritablePrimary && !isRouter ? hello.topologyVersion?.processId?.toString() : undefined,
      clusterId: isRouter ? await readClusterId(db) : undefined,
      uuid: entry?.info?.uuid?.toString('hex'),
      kind: entry?.options?.capped ? 'capped collection' : (entry?.type ?? 'missing'),
      collation: entry?.options && (entry.options.collation ? collation : 'simple'),
      encryption: encryptionOf(entry?.options ?? {}),
    };
  }, signal);
}

function encryptionOf({ encryptedFields, validator = {} }: Document): Metadata['encryption'] {
  if (encryptedFields) return 'queryable';
  return JSON.stringify(validator).includes('"encrypt":{') ? 'validator' : undefined;
}

/** A user who has privileges only on single collections may list their names, but not their options. */
async function readEntry(db: Db, name: string): Promise<CollectionInfo | undefined> {
  const list = (nameOnly: boolean) =>
    db.listCollections<CollectionInfo>({ name }, { ...PRIMARY, nameOnly, authorizedCollections: true }).toArray();
  try {
    return (await list(false))[0];
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return (await list(true))[0];
  }
}

async function readClusterId(db: Db): Promise<string | undefined> {
  try {
    return (await db.client.db('config').collection('version').findOne({}, PRIMARY))?.clusterId?.toString();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return undefined;
  }
}
