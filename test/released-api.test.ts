import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import releasedNames from './fixtures/released-names.json';

const root = fileURLToPath(new URL('..', import.meta.url));

test('every name of the first release is still exported, and feeds that were written for it still compile', () => {
  // It lies inside the repository, so that the packages resolve.
  mkdirSync(join(root, '.scratch'), { recursive: true });
  const folder = mkdtempSync(join(root, '.scratch', 'released-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, names] of Object.entries(releasedNames)) {
    writeFileSync(join(folder, `${name.split('/')[1]}.ts`), `export { ${names.split(' ').join()} } from '${name}';\n`);
  }
  copyFileSync(join(root, 'test/support/released-feeds.ts'), join(folder, 'feeds.ts'));
  const language = { strict: true, module: 'nodenext', target: 'es2023', lib: ['esnext'], types: ['node'] };
  const compilerOptions = { ...language, skipLibCheck: true, noEmit: true };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));

  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, '-p', folder], { encoding: 'utf8' });
  expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: '' });
});
