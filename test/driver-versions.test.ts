import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { startProgram } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { coded, collect, scene } from './support/scene.ts';

const require = createRequire(import.meta.url);

function borrow(driver, { url, db }) {
  const client = new (require(driver).MongoClient)(url);
  onTestFinished(() => client.close());
  return { client, database: db.databaseName };
}

test.for([
  ['the oldest driver as the only copy', { imported: 'mongodb-oldest' }],
  ['a client of the oldest driver beside the newest', { imported: 'mongodb', borrowed: 'mongodb-oldest' }],
  ['a client of the newest driver beside the oldest', { imported: 'mongodb-oldest', borrowed: 'mongodb' }],
])('everything works with %s', async ([, drivers]) => {
  const { url } = await scene();
  const file = new URL('support/driver-program.js', import.meta.url);
  await using program = startProgram(file, { args: [JSON.stringify({ url, ...drivers })] });
  const { code } = await program.exited;
  expect({ code, stderr: program.stderr, steps: program.lines.length }).toEqual({ code: 0, stderr: '', steps: 8 });
});

test('the tested driver is the oldest that the packages accept', () => {
  const { peerDependencies } = JSON.parse(readFileSync(require.resolve('@tailrace/starter/package.json'), 'utf8'));
  expect(peerDependencies.mongodb.split(' || ')[0]).toBe(`^${require('mongodb-oldest/package.json').version}`);
});

test('a client of an older driver is refused', async () => {
  const stage = await scene();
  const opening = stage.open(borrow('mongodb-too-old', stage));
  await expect(opening).rejects.toMatchObject(coded('UNSUPPORTED_SOURCE', /6\.13 or later.*6\.12\.0/));
});

test('a value that only claims a BSON type is refused', async () => {
  const tailrace = await (await scene()).open();
  const where = { customer: Object.create(Object.create({ _bsontype: 'Imaginary' })) };
  const refusal = coded('INVALID_OPTIONS', /unknown BSON type/);
  await expect(collect(tailrace, { filter: { where } })).rejects.toMatchObject(refusal);
  await expect(tailrace.liveQuery({ collection: 'orders', where })).rejects.toMatchObject(refusal);
});

test('a bundled driver works if it is of the imported major, and is refused if not', async () => {
  const stage = await scene();
  /** As in a bundle, the database's class is exported by no module that Node has loaded. */
  function bundled(driver) {
    const { client, database } = borrow(driver, stage);
    const db = client.db(database);
    const members = Object.getOwnPropertyDescriptors(Object.getPrototypeOf(db));
    Object.setPrototypeOf(db, Object.create(Object.prototype, { ...members, constructor: { value: class {} } }));
    return { database, client: { connect: () => client.connect(), db: () => db } };
  }
  await expect(stage.open(bundled('mongodb-oldest'))).rejects.toMatchObject(coded('UNSUPPORTED_SOURCE', /bson 6/));
  const { upTo } = await collect(await stage.open(bundled('mongodb')));
  await stage.insert(1);
  expect(await upTo(1)).toEqual([1]);
});
