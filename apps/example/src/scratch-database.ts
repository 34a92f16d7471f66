import { startReplicaSet, uniqueName, withDatabase } from '@tailrace/test-rig';
import { MongoClient, type Db } from 'mongodb';

export interface ScratchDatabase {
  readonly db: Db;
  /** May hold a password. */
  readonly url: string;
  remove(): Promise<void>;
}

export async function onThrowawayServer(): Promise<ScratchDatabase> {
  const server = await startReplicaSet();
  const url = server.url('shop');
  const client = new MongoClient(url);
  return { db: client.db(), url, remove: () => client.close().finally(() => server.stop()) };
}

/** Makes a new database on that server. The database that the URL names is used only to log in. */
export async function onServerAt(url: string): Promise<ScratchDatabase> {
  const client = await MongoClient.connect(url);
  const db = client.db(uniqueName('tailrace_example'), { readPreference: 'primary', writeConcern: { w: 'majority' } });
  return {
    db,
    // Ask the driver for the authentication database, since for a mongodb+srv URL it comes from DNS and not from the
    // text.
    url: withDatabase(url, db.databaseName, client.options.credentials?.source),
    async remove() {
      await db.dropDatabase().finally(() => client.close());
    },
  };
}

/**
 * Strips the quotes and line ends that env files and secret stores often leave around a value. An empty value counts as
 * unset.
 */
export function pastedUrl(value = ''): string | undefined {
  const unquoted = value.trim().replace(/^(["'])(.*)\1$/s, '$2');
  return unquoted.trim() || undefined;
}
