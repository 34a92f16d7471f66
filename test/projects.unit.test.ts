import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findChromium, startPostgres, startRedis, startReplicaSet } from '@tailrace/test-rig';
import { expect, onTestFinished, test, vi } from 'vitest';
import { manifestIn, root } from '../scripts/workspace.js';

function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules' && name !== 'dist')
    .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)]));
}

test('every file that is named like a test is run by `npm test` or by `npm run test:services`, and only once', async () => {
  const { scripts } = manifestIn(root);
  const projects = `${scripts.test} ${scripts['test:services']}`.match(/--project \w+/g)!.flatMap((s) => s.split(' '));
  const args = [join(root, 'node_modules/vitest/vitest.mjs'), 'list', '--filesOnly', ...projects, '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: root });
  const listed: string[] = JSON.parse(stdout).map(({ file }) => file);
  const named: string[] = filesIn(root).filter((file) => /\.(test|spec)s?\.[cm]?[jt]sx?$/.test(file));
  expect(listed.toSorted()).toEqual(named.toSorted());
});

test('a unit test cannot start MongoDB', async () => {
  await expect(startReplicaSet()).rejects.toThrow('Move it to a file that is named NAME.test.ts');
});

test.for([startRedis, startPostgres, findChromium])('a test of `npm test` cannot call $name', async (use) => {
  vi.stubEnv('TAILRACE_TEST_PROJECT', 'mongodb');
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(async () => use()).rejects.toThrow('Move it to a file that is named NAME.services.test.ts');
});
