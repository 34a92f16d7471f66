// Releases a copy of the checkout to a registry on loopback. The command has no default registry, and the copy's .npmrc
// names the same one for the scope.

import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { entryPointsOf } from '../scripts/entry-points.js';
import { manifestIn, publishedLibraries, publishedPackages, root } from '../scripts/workspace.js';
import { freshProjects, INSTALLING } from './support/fresh-projects.ts';
import { compile, copyCheckout, emptyProject, pinned, run, runTool } from './support/installing.ts';
import { NEST_11 } from './support/nest-projects.ts';
import { startVerdaccio } from './support/verdaccio.ts';

const REMOTE = 'https://robot:secret@git.example.com/acme/tailrace.git';
/** The checkout has no changeset right after a release. */
const CHANGESET = "---\n'@tailrace/core': minor\n---\n\nA change for this test.\n";

const { home, shop, runJob } = freshProjects();
const checkout = join(home, 'checkout');
let registry;
let version;

const git = async (...args) => (await run(checkout, 'git', ...args)).trim();
const release = (...args) => run(checkout, 'npm', 'run', 'release', '--', ...args);
const toVerdaccio = () => release('--registry', registry.url);
const versionsOf = async (name) => (await (await fetch(registry.url + name)).json()).versions;

const INSTALLERS = {
  npm: (folder, packages) => run(folder, 'npm', 'install', ...packages),
  pnpm: (folder, packages) =>
    run(folder, 'npx', '-y', manifestIn(root).packageManager, 'add', '--prefer-offline', ...packages),
};

async function installWith(installer, name, packages) {
  const folder = emptyProject(join(home, `${installer}-${name}`));
  writeFileSync(join(folder, '.npmrc'), registry.npmrc);
  await INSTALLERS[installer](folder, packages);
  return folder;
}

beforeAll(async () => {
  registry = await startVerdaccio(join(home, 'verdaccio'));
  await copyCheckout(checkout, { '.npmrc': registry.npmrc, '.changeset/test.md': CHANGESET });
  await git('remote', 'add', 'origin', REMOTE);
  await run(checkout, 'npx', '-y', manifestIn(root).packageManager, 'install', '--frozen-lockfile', '--ignore-scripts');
  await toVerdaccio();
  version = manifestIn(join(checkout, 'packages/core')).version;
}, INSTALLING.timeout);
afterAll(() => registry?.stop());

describe('the release command', { timeout: INSTALLING.timeout }, () => {
  test('publishes every package at one new version, with its repository', async () => {
    expect(version).not.toBe(manifestIn(join(root, 'packages/core')).version);
    for (const { path, manifest } of publishedPackages()) {
      const repository = { type: 'git', url: 'git+https://git.example.com/acme/tailrace.git', directory: path };
      expect(await versionsOf(manifest.name)).toEqual({ [version]: expect.objectContaining({ repository }) });
    }
  });

  test('commits and tags a workspace that is in sync, with changelogs in place of the changesets', async () => {
    expect([await git('status', '--porcelain'), await git('log', '-1', '--format=%s')]).toEqual([
      '',
      `Release ${version}`,
    ]);
    const tags = publishedPackages().map(({ manifest }) => `${manifest.name}@${version}`);
    expect((await git('tag', '--points-at', 'HEAD')).split('\n').toSorted()).toEqual(tags.toSorted());
    expect(readdirSync(join(checkout, '.changeset'))).toEqual(['config.json']);
    expect(existsSync(join(checkout, 'packages/core/CHANGELOG.md'))).toBe(true);
    await run(checkout, process.execPath, 'scripts/sync-workspace.js', '--check');
  });

  test('refuses to guess the registry or the repository, and to commit other work', async () => {
    await expect(release()).rejects.toThrow('Name the registry');
    writeFileSync(join(checkout, 'notes.txt'), '');
    await expect(toVerdaccio()).rejects.toThrow('Commit or stash');
    rmSync(join(checkout, 'notes.txt'));
    await git('remote', 'set-url', 'origin', home);
    await expect(toVerdaccio()).rejects.toThrow('must name their repository');
    await git('remote', 'set-url', 'origin', REMOTE);
  });

  test('finishes a release that was cut short', async () => {
    rmSync(join(home, 'verdaccio/storage/@tailrace/cli'), { recursive: true });
    expect((await toVerdaccio()).match(/^\+ .*/gm)).toEqual([`+ @tailrace/cli@${version}`]);
    await git('commit', '--allow-empty', '--message', 'Later work');
    await expect(toVerdaccio()).rejects.toThrow('check out its commit');
  });
});

describe.for(Object.keys(INSTALLERS))('from the registry, with %s', INSTALLING, (installer) => {
  test('the starter alone handles a change', async () => {
    const folder = await installWith(installer, 'starter', ['@tailrace/starter']);
    const program = `import { createTailrace } from '@tailrace/starter';
      const tailrace = await createTailrace({ url: process.argv[2] });
      await tailrace.subscribe({ id: 'log', collection: 'orders', start: 'snapshot', handler: (c) => console.log(c.type, c.id) });
      await tailrace.drain();`;
    writeFileSync(join(folder, 'main.mjs'), program);
    expect(await runJob(folder, process.execPath, 'main.mjs')).toEqual([['snapshot 1'], ['insert 3']]);
  });

  test('five pieces handle a change', async () => {
    const pieces = ['blocking', 'core', 'durable', 'filter', 'mongodb'].map((name) => `@tailrace/${name}`);
    const folder = await installWith(installer, 'pieces', [...pieces, pinned('mongodb-oldest'), pinned('@types/node')]);
    await compile(folder, { 'main.mts': readFileSync(join(root, 'test/support/piecewise-program.mts')) });
    expect(await run(folder, process.execPath, 'main.mjs', (await shop()).url)).toMatch(/^insert \S*12\S*\n$/);
  });

  test('the command runs by itself', async () => {
    const folder = await installWith(installer, 'cli', ['@tailrace/cli']);
    expect(await runTool(folder, 'tailrace', '--version')).toBe(`${version}\n`);
  });
});

/** The optional peers without which a package has no use. */
const BESIDE = {
  nestjs: [
    ...NEST_11.packages.filter((name) => /common|core|microservices|rxjs|reflect/.test(name)),
    '@tailrace/messaging',
  ],
  mongoose: [pinned('mongoose', 'packages/mongoose')],
};

// pnpm lets a package see only what its manifest names, so this finds a missing dependency that npm would hide.
describe('from the registry, with pnpm and by itself', INSTALLING, () => {
  test.for(publishedLibraries())('$name loads by import and as CommonJS', async ({ name, manifest }) => {
    const folder = await installWith('pnpm', `only-${name}`, [manifest.name, ...(BESIDE[name] ?? [])]);
    const entries = JSON.stringify(entryPointsOf(manifest).map(({ subpath }) => manifest.name + subpath.slice(1)));
    const program = `Promise.all(${entries}.map(async (entry) => [await import(entry), require(entry)]))
      .then((loaded) => console.log(JSON.stringify(loaded.map((builds) => builds.map((each) => Object.keys(each).sort())))))`;
    const loaded = JSON.parse(
      await run(folder, process.execPath, '--no-experimental-require-module', '--eval', program),
    );
    for (const [imported, required] of loaded) expect(required).toEqual(imported);
  });
});
