import { fromModel } from '@tailrace/mongoose';
import { startShardedCluster, withDatabase } from '@tailrace/test-rig';
import { expect, inject, onTestFinished, test } from 'vitest';
import { coded, scene } from '../../../test/support/scene.ts';
import { follow, mongooseOf } from './support/shop.ts';

test('another router of the same cluster is accepted, and another cluster or a replica set is not', async () => {
  const [cluster, other] = await Promise.all([2, 1].map((routers) => startShardedCluster({ shards: 1, routers })));
  for (const each of [cluster, other]) onTestFinished(() => each[Symbol.asyncDispose]());
  const [first, second] = cluster.routers.map(({ port }) => `mongodb://127.0.0.1:${port}`);
  const { db, open } = await scene(first);
  const tailrace = await open();
  const mongoose = mongooseOf('mongoose-8');
  const modelOn = (url, name) =>
    mongoose
      .createConnection(withDatabase(url, db.databaseName))
      .model(name, new mongoose.Schema({}, { autoCreate: false }));

  const Order = modelOn(second, 'Order');
  const { taken } = await follow(fromModel(Order), tailrace);
  await Order.create({});
  expect(await taken()).toHaveLength(1);
  for (const url of [other.url(), inject('mongoUrl')]) {
    const subscribing = follow(fromModel(modelOn(url, 'Missing')), tailrace, { id: 'other' });
    await expect(subscribing).rejects.toMatchObject(coded('INVALID_OPTIONS', /another deployment/));
  }
}, 120_000);
