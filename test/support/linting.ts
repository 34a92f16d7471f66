import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../../scripts/workspace.js';

/**
 * Writes one source file for each of `imports`, a list of `[package's path, specifier]`, and gives those that the linter
 * refuses. `folder` must hold the files that the checkout's lint configuration extends.
 */
export function refusedImports(folder, imports) {
  // The rest of the configuration needs types, which these files do not have.
  const config = JSON.parse(readFileSync(join(root, '.oxlintrc.json'), 'utf8'));
  writeFileSync(join(folder, '.oxlintrc.json'), JSON.stringify({ extends: config.extends }));
  const fileOf = (path, index) => `${path}/src/import-${index}.ts`;
  for (const [index, [path, specifier]] of imports.entries()) {
    const file = join(folder, fileOf(path, index));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `export * from '${specifier}';\n`);
  }
  const oxlint = join(root, 'node_modules/oxlint/bin/oxlint');
  const { stdout } = spawnSync(process.execPath, [oxlint, '--format=json'], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const refused = new Set(JSON.parse(stdout).diagnostics.map(({ filename }) => filename));
  return imports.filter(([path], index) => refused.has(fileOf(path, index)));
}
