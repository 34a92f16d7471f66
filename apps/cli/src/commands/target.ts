import { createHash } from 'node:crypto';
import type { Collection } from 'mongodb';
import { openDatabase } from '../stores/database.js';
import type { CopyRequest } from './copy-options.js';

/** Leaves room for the rest within an id's 200 characters. */
const LONGEST_NAME = 150;

export interface Target extends AsyncDisposable {
  readonly collection: Collection;
  /** The id of a mirror that is given none. Another target has another, and so gets a whole copy. */
  readonly defaultId: string;
}

export async function openTarget({ collection: source, to, toCollection }: CopyRequest): Promise<Target> {
  const { db, close } = await openDatabase(to, '--to');
  const collection = db.collection(toCollection);
  const { srvHost, hosts } = db.client.options;
  const address = `${srvHost ?? hosts.map(String).sort().join()}/${collection.namespace}`;
  const digest = createHash('sha256').update(address).digest('hex').slice(0, 12);
  return {
    collection,
    defaultId: `mirror-${Array.from(source).slice(0, LONGEST_NAME).join('')}-${digest}`,
    [Symbol.asyncDispose]: close,
  };
}
