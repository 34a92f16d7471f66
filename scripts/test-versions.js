// Runs the tests once on each of some MongoDB versions: [VERSION...] [arguments for vitest...]
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { mongodOfVersion } from '../packages/test-rig/dist/finding/find-runtime.js';
import { root } from './workspace.js';

const DEFAULT_VERSIONS = ['7.0', '8.3'];

const args = process.argv.slice(2);
const asked = [];
while (/^\d+(\.\d+){0,2}$/.test(args[0] ?? '')) asked.push(args.shift());

const results = [];
for (const version of asked.length > 0 ? asked : DEFAULT_VERSIONS) {
  results.push(await testOn(version).catch((error) => ({ version, passed: false, said: `not run: ${error.message}` })));
}
console.log(['', ...results.map(({ version, said }) => `MongoDB ${version}: ${said}`)].join('\n'));
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;

async function testOn(wanted) {
  const { mongod, version } = await mongodOfVersion(wanted);
  console.log(`\nTesting on MongoDB ${version} (${mongod})`);
  // Docker would be chosen over MONGOD, and its image has one version.
  const env = { ...process.env, MONGOD: mongod, TAILRACE_TEST_DOCKER: undefined };
  const vitest = join(root, 'node_modules/vitest/vitest.mjs');
  const began = performance.now();
  const { status, signal, error } = spawnSync(process.execPath, [vitest, 'run', ...args], {
    cwd: root,
    env,
    stdio: 'inherit',
  });
  if (error) throw error;
  const outcome = status === 0 ? 'passed' : `FAILED (${signal ?? `exit code ${status}`})`;
  return { version, passed: status === 0, said: `${outcome} in ${Math.round((performance.now() - began) / 1000)} s` };
}
