import { expect, test } from 'vitest';
import { tenantScene } from '../../../test/support/tenants.ts';
import { listening, run, start } from './support/cli.js';
import { onTerminal, service } from './support/service.js';

test('tail --database takes names or a pattern, and prints the database', async () => {
  const { url, write, nameOf, tenantOf, pattern } = await tenantScene();
  const tail = (...args) => listening(start(['tail', 'orders', '--url', url, ...args]));
  const terminal = onTerminal(`tail orders --database ${nameOf('b')}`, { MONGODB_URI: url, NO_COLOR: '1' });
  const [listed, matched] = await Promise.all([
    tail('--database', nameOf('a'), '--database', nameOf('b')),
    tail('--database', String(pattern)),
    terminal.shows('listening to'),
  ]);
  await write('home1', 'a1', 'c1', 'b2');
  const tenantsOf = async (cli) =>
    (await cli.waitForLine('"id":2')) && cli.lines.map((line) => tenantOf(JSON.parse(line)));
  expect([await tenantsOf(listed), await tenantsOf(matched)]).toEqual([
    ['a', 'b'],
    ['a', 'c', 'b'],
  ]);
  await terminal.shows(`${nameOf('b')}  insert   2`);
});

test.for([
  ['/(/', 'not a pattern'],
  ['/a/ --database b', 'names or one pattern'],
  ['a.b', 'a name without'],
])('--database %j is wrong usage', async ([values, message]) => {
  const { code, stderr } = await run(['tail', 'orders', '--database', ...values.split(' ')]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
});

test("status, dead-letters and doctor name the databases that are not the URL's", async () => {
  const { url, write, dbOf, nameOf, pattern } = await tenantScene();
  await dbOf('a').createCollection('orders', { changeStreamPreAndPostImages: { enabled: true } });
  const subscription = await (
    await service(url)
  ).subscribe({
    id: 'job',
    database: pattern,
    collection: 'orders',
    images: 'exact',
    onFailure: 'dead-letter',
    retry: { attempts: 1 },
    handler: () => Promise.reject(new Error('no')),
  });
  await write('b1');
  await subscription.caughtUp();
  const [letter] = await subscription.deadLetters.list();

  const commands = ['status', 'status --json', 'dead-letters list job', `dead-letters show job ${letter.id}`, 'doctor'];
  const [status, json, list, show, doctor] = await Promise.all(
    commands.map(async (line) => (await run([...line.split(' '), '--url', url])).stdout),
  );
  expect(status).toContain(`orders of ${String(pattern)}`);
  expect(JSON.parse(json).subscriptions).toMatchObject([{ database: { pattern: String(pattern) } }]);
  expect(list).toMatch(new RegExp(`DATABASE.*\n.*insert +${nameOf('b')} +1`));
  expect(show).toContain(`insert in orders of ${nameOf('b')}`);
  expect(doctor).toContain(`may watch "orders" in ${String(pattern)}`);
  expect(doctor.match(/^problem +images.*/gm)).toEqual([expect.stringContaining(nameOf('b'))]);
});
