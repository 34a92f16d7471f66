import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { manifestIn, root, workspacePackages } from '../scripts/workspace.js';
import { refusedImports } from './support/linting.ts';

const ROOT_FILES = ['package.json', 'pnpm-workspace.yaml', '.oxlintrc.imports.json', 'tsconfig.json'];

/** A copy of the checkout's configuration, with one more folder in packages/ that holds only a manifest. */
function workspaceWith(dependencies) {
  const folder = mkdtempSync(join(tmpdir(), 'tailrace-workspace-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const ofPackages = workspacePackages().flatMap(({ path }) => [`${path}/package.json`, `${path}/tsconfig.json`]);
  for (const path of ['scripts', ...ROOT_FILES, ...ofPackages]) {
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  mkdirSync(join(folder, 'packages/extra'));
  const exports = { '.': './dist/index.js', './client': './dist/client/index.js' };
  const manifest = { ...manifestIn(join(root, 'packages/durable')), name: '@tailrace/extra', dependencies, exports };
  writeFileSync(join(folder, 'packages/extra/package.json'), JSON.stringify(manifest));
  return {
    folder,
    textOf: (path) => readFileSync(join(folder, path), 'utf8'),
    sync: (...args) =>
      spawnSync(process.execPath, ['scripts/sync-workspace.js', ...args], { cwd: folder, encoding: 'utf8' }),
  };
}

test('a new folder fails the check, which names the command that enters it everywhere', () => {
  const { folder, textOf, sync } = workspaceWith({ '@tailrace/filter': '^0.0.0', 'some-library': '^1.0.0' });
  const check = sync('--check');
  expect(check).toMatchObject({ status: 1, stderr: expect.stringContaining('Run "npm run sync"') });
  expect(check.stderr.match(/^\S+/gm)).toEqual([
    ...ROOT_FILES,
    'packages/extra/package.json',
    'packages/extra/tsconfig.json',
  ]);

  expect([sync().status, sync('--check').status]).toEqual([0, 0]);

  expect(manifestIn(folder)).toMatchObject({
    dependencies: { '@tailrace/extra': 'file:dist/extra', 'some-library': '^1.0.0' },
    devDependencies: { '@tailrace/extra': 'file:packages/extra' },
  });
  expect(manifestIn(join(folder, 'packages/extra'))).toMatchObject({
    main: './dist/cjs/index.js',
    typesVersions: { '*': { client: ['./dist/cjs/client/index.d.ts'] } },
    exports: {
      './client': {
        require: { 'module-sync': './dist/client/index.js', default: './dist/cjs/client/index.js' },
        default: { types: './dist/client/index.d.ts', default: './dist/client/index.js' },
      },
    },
  });
  expect(textOf('pnpm-workspace.yaml')).toContain("  '@tailrace/extra': workspace:*\n");
  expect(JSON.parse(textOf('tsconfig.json')).references).toContainEqual({ path: 'packages/extra' });
  expect(JSON.parse(textOf('packages/extra/tsconfig.json'))).toEqual({
    extends: '../../tsconfig.base.json',
    references: [{ path: '../core' }, { path: '../filter' }],
  });
  const imports = ['core/internal', 'filter', 'durable'].map((name) => ['packages/extra', `@tailrace/${name}`]);
  expect(refusedImports(folder, imports)).toEqual([['packages/extra', '@tailrace/durable']]);
});

test.for([
  ['a second range of one library', { zod: '^1.0.0' }, /zod.*Use one range/],
  ['a sibling that does not exist', { '@tailrace/filtre': '^0.0.0' }, /packages\/extra depends on @tailrace\/filtre/],
] as const)('%s is refused by name', ([, dependencies, message]) => {
  expect(workspaceWith(dependencies).sync()).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
});
