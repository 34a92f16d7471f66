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

/** The database that the URL names is used for logging in at most. */
export async function onServerAt(url: string): Promise<ScratchDatabase> {
  const client = await MongoClient.connect(url);
  const db = client.db(uniqueName('tailrace_example'), { readPreference: 'primary', writeConcern: { w: 'majority' } });
  return {
    db,
    // The driver knows where it looked the user up, which for a mongodb+srv URL comes from DNS and not from the text.
    url: withDatabase(url, db.databaseName, client.options.credentials?.source),
    async remove() {
      await db.dropDatabase().finally(() => client.close());
    },
  };
}
