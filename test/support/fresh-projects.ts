import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { uniqueName, withDatabase } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, inject } from 'vitest';
import { entryPointsOf } from '../../scripts/entry-points.js';
import { pack } from '../../scripts/pack.js';
import { publishedLibraries } from '../../scripts/workspace.js';
import { linesOf, run } from './installing.ts';

/** The options of a `describe` whose tests install. */
export const INSTALLING = { concurrent: true, timeout: 600_000 };

/** Every specifier that a user can import. */
export const ENTRY_POINTS: string[] = publishedLibraries().flatMap(({ manifest }) =>
  entryPointsOf(manifest).map(({ subpath }) => `${manifest.name}${subpath.slice(1)}`),
);

/** A program that uses each entry point, so that no bundler leaves it out and the compiler checks its declarations. */
export const importsOf = (entries: string[]) =>
  entries
    .map((entry, index) => `import * as m${index} from '${entry}';\nObject.assign(globalThis, { m${index} });`)
    .join('\n');

/** What `runJob` gives: a snapshot and a change, and after a restart only the two later changes. */
export const JOB_OUTPUT = [
  ['snapshot 1', 'insert 2 of a customer'],
  ['insert 3', 'insert 4 of a customer'],
];

/** Makes its value at the first call, so that tests can share it and each can also run alone. */
export function once<T>(make: () => T): () => T {
  let made: T;
  return () => (made ??= make());
}

/** A folder outside the checkout and databases on the shared server, which last until the test file ends. */
export function freshProjects() {
  const home = mkdtempSync(join(tmpdir(), 'tailrace-install-'));
  const client = new MongoClient(inject('mongoUrl'));
  const databases = [];
  afterAll(async () => {
    for (const db of databases) await db.dropDatabase();
    await client.close();
    rmSync(home, { recursive: true });
  });

  const packed = once(() => {
    mkdirSync(join(home, 'packed'));
    return pack(join(home, 'packed'));
  });

  /** The tarballs of these packages, or else of all. */
  async function tarballs(names?: string[]): Promise<string[]> {
    return (await packed()).filter(({ name }) => names?.includes(name) ?? true).map(({ tarball }) => tarball);
  }

  function emptyDatabase() {
    const db = client.db(uniqueName('install'));
    databases.push(db);
    return { orders: db.collection('orders'), url: withDatabase(inject('mongoUrl'), db.databaseName) };
  }

  /** A database with one order. */
  async function shop() {
    const { orders, url } = emptyDatabase();
    await orders.insertOne({ _id: 1, total: 5 });
    return { orders, url };
  }

  /** Runs a command that starts `programs/job.ts`, writes an order while it is down, and runs it again. */
  async function runJob(folder, ...command: [string, ...string[]]) {
    const { orders, url } = await shop();
    const first = await run(folder, ...command, url, '2');
    await orders.insertOne({ _id: 3, total: 7 });
    return [first, await run(folder, ...command, url, '4')].map(linesOf);
  }

  return { home, tarballs, emptyDatabase, shop, runJob };
}
