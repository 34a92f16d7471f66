import { repair, verify } from '@tailrace/mirror';
import { expect, test } from 'vitest';
import { beforeRead, intercepted, range, twins } from './support/twins.ts';

const MB = 1024 * 1024;

test('a repair holds 4 MB of documents at a time, also if they have grown since they were compared', async () => {
  const { orders, copy, tailrace, fill, unlike } = await twins();
  await fill(20);
  await copy.insertMany(range(20).map((_id) => ({ _id, n: -1 })));
  const sizes = [];
  // The comparison reads the target's documents twice and the check of its differences once. The repair's read is the fourth.
  let reads = 0;
  const to = beforeRead(
    intercepted(copy, (actions) => void sizes.push(actions.length)),
    (_, { projection }) => !projection && ++reads === 4,
    () => orders.updateMany({}, { $set: { text: 'x'.repeat(MB) } }),
  );
  await repair(tailrace, { collection: 'orders', to });
  expect(sizes).toEqual([3, 3, 3, 3, 3, 3, 2]);
  expect(await unlike()).toHaveLength(0);
});

test('the sample of a report ends at 1 MB of ids', async () => {
  const { orders, copy, tailrace } = await twins();
  await orders.insertMany(range(8).map((n) => ({ _id: String(n).repeat(0.4 * MB) })));
  const { missing, sample } = await verify(tailrace, { collection: 'orders', to: copy });
  expect([missing, sample.length]).toEqual([8, 3]);
});

test('a chain of holders with more than 4 MB of ids is resolved in parts', async () => {
  const { orders, copy, mirrored } = await twins();
  const idOf = (n) => String(n).padStart(MB / 2, '0');
  await copy.createIndex({ n: 1 }, { unique: true });
  await copy.insertMany(range(12).map((n) => ({ _id: idOf(n), n })));
  await orders.insertMany(range(12).map((n) => ({ _id: idOf(n), n: (n + 1) % 12 })));
  const handle = await mirrored({ retry: { attempts: 1 }, batch: { size: 1 } });
  expect(await handle.verify()).toMatchObject({ equal: true, checked: 12 });
});
