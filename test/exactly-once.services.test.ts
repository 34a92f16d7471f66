import { postgresStore } from '@tailrace/store-postgres';
import { redisStore } from '@tailrace/store-redis';
import { startPostgres, startRedis } from '@tailrace/test-rig';
import { Redis } from 'ioredis';
import { Client, Pool } from 'pg';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { exactlyOnceSuite, JOB, testKills } from './suites/exactly-once.ts';
import { countingScene } from './support/counting-scene.ts';
import { coded, scene } from './support/scene.ts';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.stop());

describe('a counter in PostgreSQL', () => {
  testKills(20, () => countingScene(inject('mongoUrl'), postgres.url));
  exactlyOnceSuite('PostgreSQL', () => countingScene(inject('mongoUrl'), postgres.url));
});

test('Redis is refused by name', async () => {
  const server = await startRedis();
  const redis = new Redis(server.url);
  onTestFinished(() => redis.quit().then(() => server.stop()));
  const tailrace = await (await scene()).open({ store: redisStore(redis) });
  await expect(tailrace.subscribe({ ...JOB, handler() {} })).rejects.toMatchObject(
    coded('MISSING_CAPABILITY', /redisStore has none/),
  );
});

test('a single PostgreSQL client is refused by name', async () => {
  const client = new Client(postgres.url);
  await client.connect();
  onTestFinished(() => client.end());
  const tailrace = await (await scene()).open({ store: postgresStore(client) });
  await expect(tailrace.subscribe({ ...JOB, handler() {} })).rejects.toMatchObject(
    coded('MISSING_CAPABILITY', /postgresStore\(client\), unlike postgresStore\(pool\), has none/),
  );
});

test('a pool of one connection is refused by subscribe', async () => {
  const pool = new Pool({ connectionString: postgres.url, max: 1 });
  onTestFinished(() => pool.end());
  const tailrace = await (await scene()).open({ store: postgresStore(pool) });
  await expect(tailrace.subscribe({ ...JOB, handler() {} })).rejects.toMatchObject(
    coded('INVALID_OPTIONS', /at least 2 connections/),
  );
});
