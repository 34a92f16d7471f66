import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { memoryStore } from '@tailrace/core';
import { mongoStore } from '@tailrace/store-mongodb';
import { postgresStore } from '@tailrace/store-postgres';
import { redisStore } from '@tailrace/store-redis';
import { startPostgres, startRedis, uniqueName } from '@tailrace/test-rig';
import { checkpointStoreSuite } from '@tailrace/testing';
import { Redis } from 'ioredis';
import { MongoClient } from 'mongodb';
import { Pool } from 'pg';
import { beforeAll, describe, inject, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Two clients of each server, as two processes would have. */
const twice = (make) => [make(), make()];

/** `open` gives the stores, and hands `defer` what to undo afterwards. */
function conforms(name, open) {
  describe(`${name}`, () => {
    let stores;
    beforeAll(async () => {
      const undo = [];
      stores = await open((step) => undo.unshift(step));
      return async () => {
        for (const step of undo) await step();
      };
    }, 600_000);
    checkpointStoreSuite(() => stores, { test });
  });
}

async function postgresPools(defer) {
  const server = await startPostgres();
  defer(() => server.stop());
  // A pool's `end` resolves before its sockets have closed, so they may still hear the server stop.
  const pools = twice(() => new Pool({ connectionString: server.url }).on('error', () => {}));
  defer(() => Promise.all(pools.map((pool) => pool.end())));
  return pools;
}

conforms('memoryStore', () => memoryStore());

conforms('mongoStore', (defer) => {
  const name = uniqueName('test');
  const clients = twice(() => new MongoClient(inject('mongoUrl')));
  defer(() => Promise.all(clients.map((client) => client.close())));
  defer(() => clients[0].db(name).dropDatabase());
  return clients.map((client) => mongoStore(client.db(name)));
});

conforms('redisStore', async (defer) => {
  const server = await startRedis();
  defer(() => server.stop());
  const clients = twice(() => new Redis(server.url));
  defer(() => Promise.all(clients.map((client) => client.quit())));
  return clients.map((client) => redisStore(client));
});

conforms('postgresStore', async (defer) => (await postgresPools(defer)).map((pool) => postgresStore(pool)));

conforms('the store in docs/custom-store.md', async (defer) => {
  const page = readFileSync(join(root, 'docs/custom-store.md'), 'utf8');
  const blockOf = (language) => new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'ms').exec(page)[1];
  // Inside the repository, so that the packages resolve.
  mkdirSync(join(root, '.scratch'), { recursive: true });
  const folder = mkdtempSync(join(root, '.scratch', 'store-'));
  defer(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'sql-store.ts'), blockOf('ts'));
  const { sqlStore } = await import(join(folder, 'sql-store.ts'));

  const pools = await postgresPools(defer);
  await pools[0].query(blockOf('sql'));
  return pools.map(sqlStore);
});
