import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { publishedPackages, root } from '../scripts/workspace.js';
import { refusedImports } from './support/linting.ts';

const published = publishedPackages();
const libraries = published.filter(({ manifest }) => manifest.exports).map(({ name }) => name);

test('the linter lets each package import just the siblings that its manifest names', () => {
  const folder = mkdtempSync(join(tmpdir(), 'tailrace-lint-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyFileSync(join(root, '.oxlintrc.imports.json'), join(folder, '.oxlintrc.imports.json'));
  const imports = [];
  const forbidden = [];
  for (const { path, manifest } of published) {
    for (const sibling of libraries) {
      const name = `@tailrace/${sibling}`;
      const entryPoints = [name, `${name}/internal`].map((specifier) => [path, specifier]);
      const files = [`${name}/dist/index.js`, `../../${sibling}/src/index.js`].map((specifier) => [path, specifier]);
      const isNamed = name in { ...manifest.dependencies, ...manifest.peerDependencies };
      imports.push(...entryPoints, ...files);
      forbidden.push(...(isNamed ? [] : entryPoints), ...files);
    }
  }
  expect(refusedImports(folder, imports)).toEqual(forbidden);
});

test.for(libraries)('@tailrace/%s loads by require as by import', async (name) => {
  const required = createRequire(import.meta.url)(`@tailrace/${name}`);
  expect(Object.keys(required).length).toBeGreaterThan(0);
  expect(Object.keys(await import(`@tailrace/${name}`))).toEqual(expect.arrayContaining(Object.keys(required)));
});
