/** The store at a URL, on a client with default settings. Only the driver that is needed is loaded. */
export async function openStore(url, name) {
  if (url.startsWith('redis:')) {
    const [{ Redis }, { redisStore }] = await Promise.all([import('ioredis'), import('@tailrace/store-redis')]);
    const redis = new Redis(url).on('error', () => {});
    return { store: redisStore(redis, { prefix: name }), close: () => redis.quit() };
  }
  if (url.startsWith('postgres:')) {
    const [{ Pool }, { postgresStore }] = await Promise.all([import('pg'), import('@tailrace/store-postgres')]);
    const pool = new Pool({ connectionString: url }).on('error', () => {});
    return { store: postgresStore(pool, { table: name }), close: () => pool.end() };
  }
  const [{ MongoClient }, { mongoStore }] = await Promise.all([import('mongodb'), import('@tailrace/store-mongodb')]);
  const client = new MongoClient(url, { directConnection: true });
  return { store: mongoStore(client.db(name)), close: () => client.close() };
}
