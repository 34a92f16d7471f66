import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));
const manifestOf = (name) => JSON.parse(readFileSync(join(root, 'packages', name, 'package.json'), 'utf8'));
const published = readdirSync(join(root, 'packages')).filter((name) => !manifestOf(name).private);

test('the linter lets each package import just the siblings that its manifest names', () => {
  const folder = mkdtempSync(join(tmpdir(), 'tailrace-lint-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { overrides } = JSON.parse(readFileSync(join(root, '.oxlintrc.json'), 'utf8'));
  writeFileSync(join(folder, '.oxlintrc.json'), JSON.stringify({ overrides }));
  const forbidden = [];
  for (const name of published) {
    const { dependencies, peerDependencies } = manifestOf(name);
    mkdirSync(join(folder, 'packages', name, 'src'), { recursive: true });
    for (const sibling of published) {
      const file = `packages/${name}/src/${sibling}.ts`;
      writeFileSync(join(folder, file), `export * from '@tailrace/${sibling}';\n`);
      if (!(`@tailrace/${sibling}` in { ...dependencies, ...peerDependencies })) forbidden.push(file);
    }
  }
  const oxlint = join(root, 'node_modules/oxlint/bin/oxlint');
  const { stdout } = spawnSync(process.execPath, [oxlint, '--format=json'], { cwd: folder, encoding: 'utf8' });
  expect(new Set(JSON.parse(stdout).diagnostics.map(({ filename }) => filename))).toEqual(new Set(forbidden));
});

test.for(published)('@tailrace/%s loads by require as by import', async (name) => {
  const required = createRequire(import.meta.url)(`@tailrace/${name}`);
  expect(Object.keys(required).length).toBeGreaterThan(0);
  expect(Object.keys(await import(`@tailrace/${name}`))).toEqual(expect.arrayContaining(Object.keys(required)));
});
