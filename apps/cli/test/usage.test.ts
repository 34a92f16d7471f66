import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { startProxy } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { BIN, run, shop } from './support/cli.js';

const oneLine = (code) => expect.stringMatching(new RegExp(`^tailrace: ${code}: [^\\p{Cc}]+\\n$`, 'u'));

test('the entry is executable, and --version prints the version', () => {
  const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
  expect(execFileSync(BIN, ['--version'], { encoding: 'utf8' })).toBe(`${version}\n`);
});

test.each(['--help', 'tail --help'])('%s has examples', async (line) => {
  const stdout = expect.stringContaining('Examples:\n  tailrace tail orders');
  expect(await run(line.split(' '))).toEqual({ code: 0, stdout, stderr: '' });
});

test('no command at all gives the help on standard error', async () => {
  expect(await run([])).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('Usage: tailrace') });
});

test.each([
  ['tial', 'did you mean tail?'],
  ['tail', "missing required argument 'collection'"],
  ['tail orders', 'MONGODB_URI is not set'],
  ['tail orders --uri=mongodb://ann:s3cret@127.0.0.1/shop', 'unknown option'],
  ['tail mongodb://ann:s3cret@127.0.0.1/shop', 'after --url'],
  ['tail orders --url mongodb://ann:s3cret@127.0.0.1', 'names no database'],
  ['tail orders --where {} --where {}', '--where is given twice'],
  ['tail orders --where {a:open}', 'Text needs quotes'],
  ['reset audit --to 2999-01-01T00:00Z', 'in the future'],
  ['tail orders --store redis://127.0.0.1', 'Add --id'],
  ['status --store redis://ann:1/s3cret@127.0.0.1', 'percent-encode'],
  ['forget postgres://ann:s3cret@127.0.0.1/shop', 'where an id belongs'],
  ['dead-letters discard audit --yes', "a letter's id or --all"],
  ['tail orders --from 01/02/2024', 'which is the day'],
  ['backfill audit --cancel 1 --where {}', 'cannot be used with'],
  ['backfill audit --ids 1 --ids 2', '--ids is given twice'],
  ['backfill audit --ids=', '--ids has no ids'],
  ['backfill audit --collection mongodb://ann:s3cret@127.0.0.1/shop', 'after --url'],
  ['pause audit --wait 5', 'given a unit'],
  ['mirror orders', 'No --to is given'],
  ['mirror orders --to mongodb://ann:s3cret@127.0.0.1', '--to: The url names no database'],
  ['mirror orders --to x --read-from nearest', '--read-from must be one of'],
  ['verify orders --to x --to-collection mongodb://ann:s3cret@127.0.0.1/shop', 'goes after --to'],
  ['tail orders --\u001b[2J', String.raw`--\u001b[2J`],
])('%j is wrong usage, told in one line with no password', async (line, cause) => {
  const result = await run(line.split(' '));
  expect(result).toEqual({ code: 2, stdout: '', stderr: oneLine('INVALID_OPTIONS') });
  expect(result.stderr).toContain(cause);
  expect(result.stderr).not.toContain('s3cret');
});

test.each([
  ['--where', '{"a": {"$gtt": 1}}'],
  ['--from', 'm1.cut-short'],
  ['--from', '2999-01-01T00:00:00Z'],
  ['--id', ''],
])('%s %j, which the library refuses, is wrong usage too', async (flag, value) => {
  const { url } = await shop();
  const result = await run(['tail', 'orders', '--url', url, flag, value]);
  expect(result).toEqual({ code: 2, stdout: '', stderr: oneLine('INVALID_OPTIONS') });
});

test('a wrong password and a server that does not answer are failures, told with no password', async () => {
  const { port } = new URL((await shop()).url);
  await using proxy = await startProxy(Number(port));
  proxy.refuse();
  const tailAt = (port) =>
    run(['tail', 'orders', '--url', `mongodb://ann:s3cret@127.0.0.1:${port}/shop?serverSelectionTimeoutMS=1500`]);

  const results = [await tailAt(port), await tailAt(proxy.port)];
  expect(results).toEqual([
    { code: 1, stdout: '', stderr: oneLine('UNAUTHORIZED') },
    { code: 1, stdout: '', stderr: oneLine('UNREACHABLE') },
  ]);
  expect(JSON.stringify(results)).not.toContain('s3cret');
});
