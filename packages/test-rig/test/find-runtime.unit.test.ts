import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { mongodFromMicromamba } from '../src/finding/micromamba.js';

// Whatever these tests get wrong, they must not go on to the network or to Docker.
vi.mock('mongodb-memory-server-core', () => ({}));
vi.mock('testcontainers', () => ({}));

let scratch;

beforeEach(() => {
  scratch = realpathSync(mkdtempSync(join(tmpdir(), 'tailrace-finding-')));
  vi.stubEnv('PATH', join(scratch, 'bin'));
  vi.stubEnv('XDG_CACHE_HOME', scratch);
  vi.stubEnv('MONGOD', undefined);
  vi.stubEnv('TAILRACE_TEST_DOCKER', undefined);
  vi.spyOn(console, 'error').mockImplementation(() => {});
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(scratch, { recursive: true, force: true });
});

function script(path, body) {
  const file = join(scratch, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });
  return file;
}

const fakeMongod = (path, version = '8.0.1') => script(path, `echo db version v${version}`);

function fakeMicromamba(lastStep = '') {
  const mongod = fakeMongod('package/mongod');
  script(
    'bin/micromamba',
    `until [ "$1" = -p ]; do shift; done; mkdir -p "$2/bin"; cp "${mongod}" "$2/bin"; ${lastStep}`,
  );
}

async function findAfresh() {
  vi.resetModules();
  const { findRuntime } = await import('../src/finding/find-runtime.js');
  return findRuntime();
}

test('MONGOD wins over the PATH, and mongos is taken from beside it', async () => {
  fakeMongod('bin/mongod');
  script('bin/mongos', '');
  const chosen = { mongod: fakeMongod('chosen/mongod'), mongos: script('chosen/mongos', '') };
  vi.stubEnv('MONGOD', chosen.mongod);
  expect(await findAfresh()).toEqual(chosen);
});

test('a MONGOD that does not exist is an error, though the PATH has a server', async () => {
  fakeMongod('bin/mongod');
  vi.stubEnv('MONGOD', join(scratch, 'misspelt'));
  await expect(findAfresh()).rejects.toThrow(/MONGOD: .*misspelt/);
});

test('the PATH wins over micromamba', async () => {
  const mongod = fakeMongod('bin/mongod');
  fakeMicromamba();
  expect(await findAfresh()).toMatchObject({ mongod });
});

test('a server on the PATH that is older than 7.0 is passed over', async () => {
  fakeMongod('bin/mongod', '6.0.14');
  fakeMicromamba();
  expect(await findAfresh()).toMatchObject({ mongod: join(scratch, 'tailrace/mongodb-8.0/bin/mongod') });
});

test('a finished install is used without micromamba', async () => {
  const mongod = fakeMongod('tailrace/mongodb-8.0/bin/mongod');
  expect(await mongodFromMicromamba()).toBe(mongod);
});

test('two first installs at once agree and keep one copy', async () => {
  fakeMicromamba();
  const [first, second] = await Promise.all([mongodFromMicromamba(), mongodFromMicromamba()]);
  expect(first).toBe(second);
  expect(readdirSync(join(scratch, 'tailrace')).sort()).toEqual([
    'mongodb-8.0',
    expect.stringMatching(/^mongodb-8\.0\./),
  ]);
});

test('an interrupted install is never used, and the next one succeeds', async () => {
  fakeMicromamba('kill -9 $$');
  await expect(mongodFromMicromamba()).rejects.toMatchObject({ signal: 'SIGKILL' });
  expect(readdirSync(join(scratch, 'tailrace'))).toEqual([]);

  fakeMicromamba();
  expect(await mongodFromMicromamba()).toBe(join(scratch, 'tailrace/mongodb-8.0/bin/mongod'));
});
