import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { memoryScene } from './support/memory-scene.ts';

test('skipRow leaves rows out before the schema sees them, and is not asked about changes', async () => {
  const { open, insert, handled, fatal } = memoryScene();
  insert(1, 'unfit', 2, 3);
  const asked = [];
  const skipRow = ({ id }, { partition }) => {
    asked.push([id, partition.index]);
    return id === 2 ? Promise.resolve(true) : id === 'unfit';
  };
  const subscription = await open().subscribe({ start: 'snapshot', schema: z.object({ _id: z.number() }), skipRow });
  await subscription.caughtUp();
  insert(4);
  await subscription.caughtUp();
  expect([handled, fatal]).toEqual([[1, 3, 4], []]);
  expect(asked).toEqual([1, 2, 3, 'unfit'].map((id) => [id, 0]));
});

test('a skipRow that throws fails the subscription, one that hangs delays no stop, and neither loses the row', async () => {
  const { open, insert, handled } = memoryScene();
  insert(1);
  const model = open();
  const failing = await model.subscribe({ start: 'snapshot', skipRow: () => Promise.reject(new Error('No')) });
  expect(await failing.closed).toMatchObject({ code: 'HANDLER_FAILED', message: expect.stringMatching(/skipRow.*No/) });

  let signal;
  const hanging = await model.subscribe({ skipRow: (_, context) => new Promise(() => (signal = context.signal)) });
  await until(() => signal);
  await hanging.stop();
  expect([signal.aborted, await hanging.closed]).toEqual([true, undefined]);

  await (await model.subscribe()).caughtUp();
  expect(handled).toEqual([1]);
  await expect(model.subscribe({ id: 'other', skipRow: true })).rejects.toMatchObject({ code: 'INVALID_OPTIONS' });
});
