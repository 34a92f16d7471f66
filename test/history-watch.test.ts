import { blockingModel } from '@tailrace/blocking';
import { competing } from '@tailrace/competing';
import { capabilities, History, offer } from '@tailrace/core';
import { durable } from '@tailrace/durable';
import { mongoFeed } from '@tailrace/mongodb';
import { mongoStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { collect, scene } from './support/scene.ts';

test('a paused standby warns of the position that its owner has left', async () => {
  const { db, open } = await scene();
  const owner = await collect(await open());
  await owner.subscription.caughtUp();

  const store = mongoStore(db);
  const inner = competing(durable(mongoFeed(db), { store }), { store });
  const short = { ...inner.capability(History), reaches: async () => false };
  const notices = [];
  const model = blockingModel(
    { ...inner, capability: capabilities([offer(History, short)], inner) },
    { onNotice: (notice) => notices.push(notice) },
  );
  onTestFinished(() => model.close());
  const { subscription } = await collect(model);
  await until(() => subscription.status().state === 'standby');
  await subscription.pause();
  await owner.subscription.stop();

  const { time } = await until(() => notices.find(({ type }) => type === 'history-low'));
  expect(time).toEqual((await subscription.describe()).partitions[0].time);
});
