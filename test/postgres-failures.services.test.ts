import { inspect } from 'node:util';
import { postgresStore } from '@tailrace/store-postgres';
import { startPostgres, startProxy, uniqueName, until } from '@tailrace/test-rig';
import { Pool } from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startPgBouncer } from './support/pgbouncer.js';
import { coded, scene } from './support/scene.ts';

let postgres, link, bouncer, admin;
beforeAll(async () => {
  postgres = await startPostgres();
  link = await startProxy(postgres.port);
  bouncer = await startPgBouncer(urlWith(postgres.url, { port: link.port }), {
    databases: { statements: 'pool_mode=statement', misled: 'user=postgres password=wrong-secret' },
  });
  admin = new Pool({ connectionString: postgres.url }).on('error', () => {});
});
afterAll(async () => {
  await admin?.end();
  await Promise.all([bouncer?.stop(), link?.stop(), postgres?.stop()]);
});

const urlWith = (url, parts) => Object.assign(new URL(url), parts).href;
const raise = (condition) => (client) => client.query(`DO $$ BEGIN RAISE ${condition}; END $$`);

function storeAt(url, poolOptions = {}, table = uniqueName('store')) {
  const pool = new Pool({ connectionString: url, ...poolOptions }).on('error', () => {});
  onTestFinished(() => pool.end());
  return postgresStore(pool, { table });
}

/** Sends a statement that never ends, and calls `interrupt` with its process's id once it runs. */
const duringStatement = (interrupt) => async (client) => {
  const statement = `SELECT pg_sleep(600) AS ${uniqueName('marker')}`;
  const running = async () =>
    (await admin.query('SELECT pid FROM pg_stat_activity WHERE query = $1', [statement])).rows[0]?.pid;
  await Promise.all([client.query(statement), until(running).then(interrupt)]);
};

/** Change 1 meets `trouble` twice, with one attempt and `'skip'`. Gives the ids that are committed by the time of 2. */
async function committedAfter(trouble, url = postgres.url, poolOptions = {}) {
  const { open, insert, fatal } = await scene();
  const table = uniqueName('store');
  await admin.query(`CREATE TABLE ${table}_rows (id int)`);
  const tailrace = await open({ store: storeAt(url, poolOptions, table), lease: { ttl: '60s' } });
  let troubles = 0;
  await tailrace.subscribe({
    id: 'job',
    collection: 'orders',
    transactional: true,
    batch: { size: 1 },
    retry: { attempts: 1, min: 1, max: 5 },
    onFailure: 'skip',
    async handler({ id }, { transaction }) {
      await transaction.query(`INSERT INTO ${table}_rows VALUES ($1)`, [id]);
      if (id === 1 && troubles++ < 2) await trouble(transaction, table);
    },
  });
  await insert(1, 2);
  const ids = async () => (await admin.query(`SELECT id FROM ${table}_rows ORDER BY id`)).rows.map(({ id }) => id);
  await until(async () => fatal.length > 0 || (await ids()).includes(2));
  expect(fatal).toEqual([]);
  return ids();
}

const STORE_FAILURES = {
  'a full disk': raise('disk_full'),
  'a server that is out of memory': raise('out_of_memory'),
  'a server that takes no writes': (client, table) =>
    client.query(`SET TRANSACTION READ ONLY; DELETE FROM ${table}_rows`),
  'a cancelled statement': duringStatement((pid) => admin.query('SELECT pg_cancel_backend($1)', [pid])),
  "a failure of the store's own statement": (client) => client.query('SET LOCAL search_path = pg_catalog'),
  'a failure that the handler replaces with a value that is no object': (client) =>
    raise('disk_full')(client).catch(() => Promise.reject('could not save')),
  'a failure that the handler swallows': (client) => raise('io_error')(client).catch(() => {}),
  'a failure that the handler replaces with an error of its own': (client) =>
    raise('disk_full')(client).catch(() => Promise.reject(new Error('could not save'))),
};

test.for(Object.keys(STORE_FAILURES))('%s uses up no attempt, and the change is not skipped', async (name) => {
  expect(await committedAfter(STORE_FAILURES[name])).toEqual([1, 2]);
});

const HANDLER_FAILURES = {
  'bad data': (client) => client.query('SELECT 1/0'),
  'a missing parameter, for which PostgreSQL gives the code that PgBouncer uses': (client) =>
    client.query('SELECT $1::int, $2::int', [1]),
  'an error after it has got over a timeout': async (client) => {
    await client.query('SAVEPOINT before');
    await raise('lock_not_available')(client).catch(() => client.query('ROLLBACK TO before'));
    throw new Error('refused');
  },
};

test.for(Object.keys(HANDLER_FAILURES))("%s counts as the handler's failure", async (name) => {
  expect(await committedAfter(HANDLER_FAILURES[name], bouncer.url)).toEqual([2]);
});

describe('behind PgBouncer', () => {
  const LOSSES = {
    'a server link that is lost during a statement': duringStatement(() => link.cut()),
    'a server link that is lost between statements': async (client) => {
      const lost = new Promise((resolve) => client.once('error', resolve));
      link.cut();
      await lost;
    },
    'a restart of PgBouncer': duringStatement(() => bouncer.restart()),
  };

  test.for(Object.keys(LOSSES))('%s uses up no attempt, and the change is not skipped', async (name) => {
    expect(await committedAfter(LOSSES[name], bouncer.url)).toEqual([1, 2]);
  });

  test.for([
    ['a wrong password', { password: 'wrong-secret' }],
    ['an unknown user', { username: 'nobody' }],
    ["a wrong password in PgBouncer's own settings", { pathname: '/misled' }],
  ] as const)('%s is UNAUTHORIZED, without a retry', async ([, parts]) => {
    const { open, noticesOf } = await scene();
    const tailrace = await open({ store: storeAt(urlWith(bouncer.url, parts)) });
    const error = await tailrace.subscribe({ id: 'job', collection: 'orders', handler() {} }).catch((each) => each);
    expect(error).toMatchObject(coded('UNAUTHORIZED', /authentication failed/));
    expect(inspect(error, { depth: null })).not.toContain('wrong-secret');
    expect(noticesOf('store-retrying').filter((notice) => !/no answer/.test(notice.error.message))).toEqual([]);
  });

  test('an unknown database, a setting that it refuses and statement pooling are permanent errors', async () => {
    const permanent = (message) => ({ permanent: true, message: expect.stringMatching(message) });
    const at = (pathname) => storeAt(urlWith(bouncer.url, { pathname }));
    await expect(at('/absent').get('a')).rejects.toMatchObject(permanent(/no such database/));
    await expect(storeAt(bouncer.url, { statement_timeout: 5000 }).get('a')).rejects.toMatchObject(
      permanent(/unsupported startup parameter/),
    );
    await expect(at('/statements').transaction(async () => {}, { key: 'a', idleMs: 5000 })).rejects.toMatchObject(
      permanent(/statement pooling/),
    );
  });
});
