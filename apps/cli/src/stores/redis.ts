import { classifyRedisError, redisStore } from '@tailrace/store-redis';
import { Cluster, Redis } from 'ioredis';
import { connectInTime, type StoreConnection } from './connection.js';
import { connectError } from './errors.js';

export async function openRedis(url: string, prefix: string | undefined): Promise<StoreConnection> {
  const node = await connect(new Redis(url, { lazyConnect: true }), url);
  let client: Redis | Cluster = node;
  // A user who has rights only on the store's keys may not run INFO, so a failure counts as "not a cluster".
  if ((await connectInTime(node.info('cluster')).catch(() => '')).includes('cluster_enabled:1')) {
    const { host, port, username, password, tls } = node.options;
    node.disconnect();
    const options = { lazyConnect: true, redisOptions: { username, password, tls } };
    client = await connect(new Cluster([{ host, port }], options), url);
  }
  return { store: redisStore(client, { prefix }), close: async () => client.disconnect() };
}

async function connect<Client extends Redis | Cluster>(client: Client, url: string): Promise<Client> {
  // Only the `error` event has the reason. If the server refuses the database number, the client would even go on with
  // 0.
  const failed = new Promise<never>((_, reject) => client.on('error', reject));
  try {
    await connectInTime(Promise.race([failed, client.connect()]));
    return client;
  } catch (error) {
    client.disconnect();
    throw connectError('Redis', url, error, classifyRedisError(error) === 'refused');
  }
}
