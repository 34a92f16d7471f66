import { postgresStore } from '@tailrace/store-postgres';
import { redisStore } from '@tailrace/store-redis';
import { startPostgres, startRedis } from '@tailrace/test-rig';
import { Redis } from 'ioredis';
import { Pool } from 'pg';
import { onTestFinished } from 'vitest';
import { storeLossSuite } from './suites/store-loss.ts';

storeLossSuite({
  async 'Redis is flushed'() {
    const server = await startRedis();
    const redis = new Redis(server.url);
    onTestFinished(() => redis.quit().then(() => server.stop()));
    return { store: redisStore(redis), lose: () => redis.flushall() };
  },
  async "PostgreSQL's table is dropped"() {
    const server = await startPostgres();
    const pool = new Pool({ connectionString: server.url });
    onTestFinished(() => pool.end().then(() => server.stop()));
    return { store: postgresStore(pool), lose: () => pool.query('DROP TABLE tailrace') };
  },
});
