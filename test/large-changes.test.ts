import { randomBytes } from 'node:crypto';
import { startReplicaSet, until } from '@tailrace/test-rig';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { collect, scene } from './support/scene.ts';
import { onlyCursor } from './support/sharing.ts';

// A server of its own, for the fail point and to keep the shared oplog small.
let server;
beforeAll(async () => {
  server = await startReplicaSet();
});
afterAll(() => server?.stop());

const text = () => randomBytes(5 * 1024 * 1024).toString('hex');

/** An update whose event holds three texts of 10 MB, and so comes in fragments that take several replies. */
async function largeUpdate() {
  const at = await scene(server.url());
  await at.db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  const [before, after] = [text(), text()];
  await at.orders.insertOne({ _id: 'large', text: before });
  const tailrace = await at.open();
  await (await collect(tailrace)).subscription.stop();
  await at.orders.updateOne({ _id: 'large' }, { $set: { text: after } });
  await at.insert('marker');
  const isWhole = (change) =>
    change.before.text === before && change.document.text === after && change.update.updatedFields.text === after;
  return { ...at, tailrace, isWhole };
}

test('a change over 16 MB comes whole after a stop between its fragments', async () => {
  const { tailrace, client, cursors, isWhole } = await largeUpdate();
  const failPoint = (mode) =>
    client.db('admin').command({
      configureFailPoint: 'failCommand',
      mode,
      data: { failCommands: ['getMore'], appName: 'tailrace', blockConnection: true, blockTimeMS: 3000 },
    });
  await failPoint('alwaysOn');
  const first = await collect(tailrace);
  await until(() => first.subscription.status().state === 'live');
  expect((await onlyCursor({ cursors })).cursor.nDocsReturned).toBeGreaterThan(0);
  await first.subscription.stop();
  await failPoint('off');
  expect(first.ids()).toEqual([]);

  const second = await collect(tailrace);
  expect(await second.upTo('marker')).toEqual(['large', 'marker']);
  expect(isWhole(second.changes[0])).toBe(true);
});

test('a change has one version, split or whole, and does not come again when it splits differently', async () => {
  const { tailrace } = await largeUpdate();
  const { position: start } = (await tailrace.admin('job').describe()).partitions[0];
  const versions = [];
  const stopAfterOne = async (options) => {
    const handler = ({ version }) => versions.push(version) && seen.subscription.stop();
    const seen = await collect(tailrace, { start, ...options, handler });
    await seen.subscription.closed;
  };
  await stopAfterOne({ id: 'split' });
  await stopAfterOne({ id: 'whole', images: 'none' });
  expect(versions[0]).toBe(versions[1]);
  expect(await (await collect(tailrace, { id: 'split', images: 'none' })).upTo('marker')).toEqual(['marker']);
  expect(await (await collect(tailrace, { id: 'whole', images: 'exact' })).upTo('marker')).toEqual(['marker']);
});

test('the server can be asked about a large document', async () => {
  const { tailrace } = await largeUpdate();
  const seen = await collect(tailrace, { filter: { where: { $expr: { $ne: ['$$ROOT', {}] } } } });
  await seen.upTo('marker');
  expect(seen.changes.map(({ type }) => type)).toEqual(['update', 'insert']);
});
