import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findChromium, startPostgres, startRedis, startReplicaSet, startShardedCluster } from '@tailrace/test-rig';
import { expect, test, vi } from 'vitest';
import { manifestIn, root } from '../scripts/workspace.js';

function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules' && name !== 'dist')
    .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)]));
}

test('every file that is named like a test is run by CI, and only once', async () => {
  const { scripts } = manifestIn(root);
  const called = readFileSync(join(root, '.ci/run'), 'utf8').matchAll(/^npm (?:run )?(\S+)$/gm);
  const commands = Array.from(called, ([, name]) => scripts[name]).join(' ');
  const projects = commands.match(/--project \w+/g)!.flatMap((option) => option.split(' '));
  const args = [join(root, 'node_modules/vitest/vitest.mjs'), 'list', '--filesOnly', ...projects, '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: root });
  const listed: string[] = JSON.parse(stdout).map(({ file }) => file);
  const named: string[] = filesIn(root).filter((file) => /\.(test|spec)s?\.[cm]?[jt]sx?$/.test(file));
  expect(listed.toSorted()).toEqual(named.toSorted());
});

test('a unit test cannot start MongoDB', async () => {
  await expect(startReplicaSet()).rejects.toThrow('Move it to a file that is named NAME.test.ts');
});

test.for([startRedis, startPostgres, findChromium, startShardedCluster])(
  'a test of `npm test` cannot call $name',
  async (use) => {
    vi.stubEnv('TAILRACE_TEST_PROJECT', 'mongodb');
    await expect(async () => use()).rejects.toThrow('Move it to a file that is named NAME.services.test.ts');
  },
);
