import { createHash } from 'node:crypto';
import { isTailraceError, SourceDatabase, TailraceError } from '@tailrace/core';
import { createTailrace, memoryStore } from '@tailrace/starter';
import type { Collection, Db } from 'mongodb';
import type { CopyRequest } from './copy-options.js';

/** Leaves room for the rest within an id's 200 characters. */
const LONGEST_NAME = 150;

export interface Target extends AsyncDisposable {
  readonly collection: Collection;
  /** The id of a mirror that is given none. Another target has another, and so gets a whole copy. */
  readonly defaultId: string;
}

/** Through the starter, so that `--to` is read, and its faults are told, just as `--url` is. Nothing is stored there. */
export async function openTarget({ collection: source, to, toCollection }: CopyRequest): Promise<Target> {
  const connection = await createTailrace({ url: to, store: memoryStore(), logger: false }).catch(blameTarget);
  const db = connection.capability(SourceDatabase)!.db as Db;
  const collection = db.collection(toCollection);
  const { srvHost, hosts } = db.client.options;
  const address = `${srvHost ?? hosts.map(String).sort().join()}/${collection.namespace}`;
  const digest = createHash('sha256').update(address).digest('hex').slice(0, 12);
  return {
    collection,
    defaultId: `mirror-${Array.from(source).slice(0, LONGEST_NAME).join('')}-${digest}`,
    [Symbol.asyncDispose]: () => connection.close(),
  };
}

function blameTarget(cause: unknown): never {
  if (!isTailraceError(cause)) throw cause;
  throw new TailraceError(cause.code, `--to: ${cause.message.slice(`${cause.code}: `.length)}`, { cause });
}
