import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startProgram, uniqueName, withDatabase } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { manifestIn, pack, publishedPackages, root } from '../scripts/workspace.js';
import { compile, install, installedIn, OUTSIDE, publishToGit, run } from './support/installing.ts';

const PIECES = ['blocking', 'core', 'durable', 'filter', 'mongodb'];
const FIRST_PROGRAM = /^```ts\n(.*?)^```/ms.exec(readFileSync(join(root, 'README.md'), 'utf8'))![1];
/** Fails to compile if the types have decayed to `any`. */
const MISTAKE = `import { createTailrace } from '@tailrace/starter';
// @ts-expect-error
void createTailrace({ url: 1 });`;

const home = mkdtempSync(join(tmpdir(), 'tailrace-install-'));
const client = new MongoClient(inject('mongoUrl'));
const databases = [];
afterAll(async () => {
  for (const db of databases) await db.dropDatabase();
  await client.close();
  rmSync(home, { recursive: true });
});

let packing;
const packed = () => (packing ??= pack(home));

/** A database with one order. */
async function shop() {
  const db = client.db(uniqueName('install'));
  databases.push(db);
  const orders = db.collection('orders');
  await orders.insertOne({ _id: 1, total: 5 });
  return { orders, url: withDatabase(inject('mongoUrl'), db.databaseName) };
}

/** What the README's program prints of an order that exists and of a new one. */
async function runFirstProgram(folder, kind) {
  const { orders, url } = await shop();
  const code = FIRST_PROGRAM.replace('mongodb://localhost/shop', url);
  // CommonJS has no await at the top level. Its imports compile to require().
  const [, imports, body] = /^((?:import .*\n)+)([^]*)/.exec(code)!;
  const source = kind === 'import' ? code : `${imports}void (async () => {${body}})();`;
  const letter = kind === 'import' ? 'm' : 'c';
  await compile(folder, { [`main.${letter}ts`]: source, [`mistake.${letter}ts`]: MISTAKE });
  await using program = startProgram(join(folder, `main.${letter}js`), { env: { ...OUTSIDE, FORCE_COLOR: '0' } });
  const first = await program.waitForLine((line) => line.startsWith('snapshot'));
  await orders.insertOne({ _id: 2, total: 12 });
  return [first, await program.waitForLine((line) => line.startsWith('insert'))];
}

async function runCommand(folder) {
  const { url } = await shop();
  const command = join(folder, 'node_modules/.bin/tailrace');
  const version = await run(folder, command, '--version');
  const args = ['tail', 'orders', '--url', url, '--from', 'snapshot', '--where', '{ total: NumberDecimal("5") }'];
  await using program = startProgram(command, { args, env: OUTSIDE });
  return { version: version.trim(), document: JSON.parse(await program.waitForLine('snapshot')).document };
}

const PRINTED = ['snapshot 1 5', 'insert 2 12'];
const TAILED = { version: manifestIn(join(root, 'apps/cli')).version, document: { _id: 1, total: 5 } };

describe('outside the checkout', { concurrent: true, timeout: 600_000 }, () => {
  test('the tarballs run the first program by import and by require, and the command', async () => {
    const tarballs = (await packed()).map(({ tarball }) => tarball);
    const folder = await install(join(home, 'tarballs'), ['mongodb@7', ...tarballs]);
    expect(await runFirstProgram(folder, 'import')).toEqual(PRINTED);
    expect(await runFirstProgram(folder, 'require')).toEqual(PRINTED);
    expect(await runCommand(folder)).toEqual(TAILED);
  });

  test('a git URL gives every package, and runs the first program and the command', async () => {
    const folder = await install(join(home, 'git'), [await publishToGit(join(home, 'repository'))]);
    const libraries = publishedPackages().flatMap(({ manifest }) => (manifest.exports ? [manifest.name] : []));
    await run(folder, process.execPath, '--eval', `${JSON.stringify(libraries)}.forEach((n) => require.resolve(n))`);
    expect(await runFirstProgram(folder, 'import')).toEqual(PRINTED);
    expect(await runCommand(folder)).toEqual(TAILED);
  });

  test('five pieces work with a custom store and the oldest driver, and bring no zod, pino, RxJS or Nest', async () => {
    const tarballs = (await packed()).filter(({ name }) => PIECES.includes(name)).map(({ tarball }) => tarball);
    const oldest = manifestIn(root).devDependencies['mongodb-oldest'].replace('npm:', '');
    const folder = await install(join(home, 'pieces'), [oldest, ...tarballs]);
    const installed = installedIn(folder);
    expect(installed.filter((name) => /zod|pino|rxjs|nestjs/.test(name))).toEqual([]);
    expect(installed.filter((name) => name.startsWith('@tailrace/'))).toEqual(PIECES.map((n) => `@tailrace/${n}`));
    await compile(folder, { 'main.mts': readFileSync(join(root, 'test/support/piecewise-program.mts')) });
    expect(await run(folder, process.execPath, 'main.mjs', (await shop()).url)).toMatch(/^insert \S*12\S*\n$/);
  });
});
