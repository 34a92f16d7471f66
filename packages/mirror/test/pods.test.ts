import { mirror } from '@tailrace/mirror';
import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { intercepted, twins } from './support/twins.ts';

test('two processes that find the target emptied reset the mirror once', async () => {
  const { copy, tailrace, open, fill, mirrored, unlike } = await twins();
  await fill(10);
  await (await mirrored()).stop();
  await copy.drop();
  const generation = async () => (await tailrace.admin('copy').describe()).generation;
  const before = await generation();

  const pods = [await open({ autoStart: false }), await open({ autoStart: false })];
  const handles = [];
  for (const pod of pods) handles.push(await mirror(pod, { id: 'copy', collection: 'orders', to: copy }));
  for (const pod of pods) await pod.start();
  await Promise.all(handles.map((handle) => handle.caughtUp()));
  expect(await unlike()).toEqual([]);
  expect(await generation()).toBe(before + 1);
});

test('a target that is emptied in the middle of a snapshot is rebuilt by the next owner', async () => {
  const { copy, fill, start, mirrored, unlike } = await twins();
  await fill(1000);
  let writes = 0;
  const to = intercepted(copy, () => {
    if (++writes > 3) throw new Error('The target is down');
  });
  const first = await start({ to, batch: { size: 100 } });
  await until(() => first.status().state === 'retrying');
  await first.stop();
  await copy.drop();
  await mirrored();
  expect(await unlike()).toEqual([]);
});
