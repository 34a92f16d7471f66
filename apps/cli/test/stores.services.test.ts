import { postgresStore } from '@tailrace/store-postgres';
import { redisStore } from '@tailrace/store-redis';
import { startPostgres, startRedis } from '@tailrace/test-rig';
import { Redis } from 'ioredis';
import { Pool } from 'pg';
import { onTestFinished } from 'vitest';
import { NAME, storesSuite } from './suites/stores.js';

storesSuite({
  async Redis() {
    const server = await startRedis();
    onTestFinished(() => server.stop());
    const client = new Redis(server.url);
    onTestFinished(() => client.disconnect());
    await client.config('SET', 'requirepass', 'r1ght');
    const evict = () => client.config('SET', 'maxmemory-policy', 'allkeys-lru');
    return { url: server.url.replace('//', '//:r1ght@'), endanger: evict, store: redisStore(client, { prefix: NAME }) };
  },
  async PostgreSQL() {
    const server = await startPostgres();
    onTestFinished(() => server.stop());
    const pool = new Pool({ connectionString: server.url }).on('error', () => {});
    onTestFinished(() => pool.end());
    const unlog = () => pool.query(`ALTER TABLE ${NAME} SET UNLOGGED`);
    return { url: server.url, endanger: unlog, store: postgresStore(pool, { table: NAME }) };
  },
});
