import { startProgram, startReplicaSet, startStandalone, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const main = new URL('../dist/main.js', import.meta.url);
const patiently = { timeout: 50_000 };
const succeeded = { code: 0, stderr: '' };

async function outcomeOf(example) {
  const { code } = await example.exited;
  return { code, stderr: example.stderr, stdout: example.lines.join('\n') };
}

async function scratchNameOf(example) {
  return /tailrace_example_\w+/.exec(await example.waitForLine('scratch database'))![0];
}

test('the example kills its consumer and finds that nothing was missed', async () => {
  await using example = startProgram(main);
  const outcome = await outcomeOf(example);
  expect(outcome).toMatchObject(succeeded);
  expect(outcome.stdout).toMatch(
    /100 orders from a snapshot[^]*SIGKILL[^]* [1-9]\d* summaries are now wrong[^]*OK: all 300 orders match/,
  );
});

test('an unknown option is refused by name', async () => {
  await using example = startProgram(main, { args: ['--wacth'] });
  expect(await outcomeOf(example)).toMatchObject({ code: 1, stderr: expect.stringContaining('--wacth') });
});

test('a standalone server in MONGODB_URI is refused with the reason', async () => {
  await using server = await startStandalone();
  await using example = startProgram(main, { env: { MONGODB_URI: server.url() } });
  expect(await outcomeOf(example)).toMatchObject({ code: 1, stderr: expect.stringContaining('UNSUPPORTED_SOURCE') });
});

describe('with MONGODB_URI', () => {
  const password = 'very-secret';
  let server, root, url, databasesBefore;

  const databases = async () => (await root.db().admin().listDatabases()).databases.map(({ name }) => name);

  beforeAll(async () => {
    server = await startReplicaSet({ auth: true });
    root = new MongoClient(server.url('shop'));
    const roles = [{ role: 'root', db: 'admin' }];
    await root.db().command({ createUser: 'ada', pwd: password, roles });
    await root.db().collection('orders').insertOne({ _id: 'precious' });
    // No authSource: the user is found only through the database that the URL names.
    url = server.url('shop', { user: 'ada', password });
    databasesBefore = await databases();
  });

  afterAll(async () => {
    await root?.close();
    await server?.stop();
  });

  test('a quoted URL with a line end works, its password is hidden, and the server is left as it was', async () => {
    await using example = startProgram(main, { args: ['--watch'], env: { MONGODB_URI: `"${url}"\r\n` } });
    expect(await example.waitForLine('--url', patiently)).toMatch(/ada:\*\*\*@.*tailrace_example_.*authSource=shop/);

    example.kill('SIGINT');

    const outcome = await outcomeOf(example);
    expect(outcome).toMatchObject({ ...succeeded, stdout: expect.stringContaining('OK: all') });
    expect(outcome.stdout).not.toContain(password);
    expect(await databases()).toEqual(databasesBefore);
    expect(await root.db().listCollections().toArray()).toMatchObject([{ name: 'orders' }]);
    expect(await root.db().collection('orders').find().toArray()).toEqual([{ _id: 'precious' }]);
  });

  test('SIGINT before the check drops the scratch database and is no success', async () => {
    await using example = startProgram(main, { env: { MONGODB_URI: url } });
    await example.waitForLine('Started a consumer');

    example.kill('SIGINT');

    expect(await outcomeOf(example)).toMatchObject({ code: 130, stderr: '' });
    expect(await databases()).toEqual(databasesBefore);
  });

  test('a summary without an order is reported, with a non-zero exit', async () => {
    await using example = startProgram(main, { env: { MONGODB_URI: url } });
    const scratch = root.db(await scratchNameOf(example));
    // Frozen, so that it cannot reach its check before the summary is there.
    example.kill('SIGSTOP');
    await scratch.collection('summaries').insertOne({ _id: -1, status: 'paid', totalCents: 1 });
    example.kill('SIGCONT');

    expect(await outcomeOf(example)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/MISMATCH.*\n.*Order -1 is gone/),
    });
    expect(await databases()).toEqual(databasesBefore);
  });

  test('the consumer ends after kill -9 of the example', async () => {
    await using example = startProgram(main, { env: { MONGODB_URI: `${url}&appName=orphan` } });
    const scratch = root.db(await scratchNameOf(example));
    const connections = () =>
      root
        .db('admin')
        .aggregate([{ $currentOp: { allUsers: true, idleConnections: true } }, { $match: { appName: 'orphan' } }])
        .toArray();
    await example.waitForLine('while it was dead', patiently);
    const known = new Set((await connections()).map(({ connectionId }) => connectionId));
    // New connections are the restarted consumer's. The example is frozen, so that it cannot end that one itself.
    await until(async () => (await connections()).some(({ connectionId }) => !known.has(connectionId)));
    example.kill('SIGSTOP');
    expect(await connections()).not.toEqual([]);

    example.kill('SIGKILL');

    await until(async () => (await connections()).length === 0);
    await scratch.dropDatabase();
  });

  test('a wrong password fails without being shown', async () => {
    await using example = startProgram(main, { env: { MONGODB_URI: url.replace(password, 'wrong-guess') } });
    const { code, stdout, stderr } = await outcomeOf(example);
    expect(code).toBe(1);
    expect(stderr).toContain('Authentication failed');
    expect(stdout + stderr).not.toContain('wrong-guess');
  });
});
