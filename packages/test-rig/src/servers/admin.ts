import { MongoClient, type Document } from 'mongodb';

/** The client has a short heartbeat, so that the driver sees a new primary at once. */
async function withClient<T>(url: string, use: (client: MongoClient) => Promise<T>): Promise<T> {
  const client = new MongoClient(url, {
    heartbeatFrequencyMS: 500,
    minHeartbeatFrequencyMS: 50,
    serverSelectionTimeoutMS: 60_000,
  });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

export function adminCommand(url: string, command: Document): Promise<Document> {
  return withClient(url, (client) => client.db('admin').command(command));
}

/** Resolves once a write has been acknowledged by `w`. */
export function proveWritable(url: string, w: number | 'majority'): Promise<void> {
  return withClient(url, async (client) => {
    await client
      .db('tailrace_rig')
      .collection('ready')
      .insertOne({}, { writeConcern: { w, journal: true, wtimeoutMS: 60_000 } });
  });
}
