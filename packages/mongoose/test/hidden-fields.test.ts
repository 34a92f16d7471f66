import { once } from 'node:events';
import { createServer } from 'node:http';
import { fromModel } from '@tailrace/mongoose';
import { serveEvents } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { describe, expect, onTestFinished, test } from 'vitest';
import { coded } from '../../../test/support/scene.ts';
import { follow, RELEASES, shop } from './support/shop.ts';

const hidden = (more) => ({ type: String, select: false, ...more });
const VALUES = {
  name: 'ann',
  tenant: 'acme',
  password: 'secret',
  codes: ['secret'],
  profile: { city: 'Oslo', ssn: 'secret' },
  card: { brand: 'visa', number: 'secret' },
  logins: [{ at: 'noon', address: 'secret' }],
  vault: { key: 'secret', pin: 'secret' },
};

async function accounts(release) {
  const stage = await shop({ release, via: 'url' });
  const part = (fields) => new stage.mongoose.Schema(fields, { _id: false });
  const Order = stage.model('Order', {
    name: { type: String, default: 'nobody' },
    tenant: { type: String, select: true },
    password: hidden({ required: true, default: 'default' }),
    codes: [hidden()],
    profile: { city: String, ssn: hidden() },
    card: part({ brand: String, number: hidden({ default: 'default' }) }),
    logins: [part({ at: String, address: hidden() })],
    vault: { type: part({ key: String, pin: hidden() }), select: false },
  });
  return { ...stage, Order, part };
}

describe.for(RELEASES)('with %s', (release) => {
  test('a change and a live row have the fields that find gives', async () => {
    const { Order, tailrace } = await accounts(release);
    await Order.create(VALUES);
    const projects = [{}, { name: 0 }, { _id: 0 }, { name: 1 }, { _id: 1 }, { password: 1 }, { card: 1 }];
    // The first release sends a projection that the server refuses.
    if (release !== 'mongoose-oldest') projects.push({ profile: 0 });
    const stateOf = (document) => [document.toObject(), document.isNew, document.modifiedPaths()];
    async function compare(project, id) {
      const found = await Order.find({}, { ...project }).lean();
      const { taken } = await follow(fromModel(Order), tailrace, {
        id: `${id}`,
        start: 'snapshot',
        filter: { project },
      });
      expect([project, (await taken()).map(({ document }) => document)]).toEqual([project, found]);
      expect((await fromModel(Order).liveQuery(tailrace, { project })).current()).toEqual(found);
      const hydrated = await fromModel(Order, { hydrate: true }).liveQuery(tailrace, { project });
      expect(hydrated.current().map(stateOf)).toEqual((await Order.find({}, { ...project })).map(stateOf));
    }
    await Promise.all(projects.map(compare));
  });

  test('no part of a change has a hidden field, although where may name one', async () => {
    const { Order, tailrace, keepImages } = await accounts(release);
    await keepImages();
    const { taken } = await follow(fromModel(Order), tailrace, { filter: { where: { password: /secret/ } } });
    await Order.create(VALUES);
    const set = { password: 'secret 2', 'profile.ssn': 'secret 2', card: { brand: 'amex', number: 'secret 2' } };
    await Order.updateOne({}, { ...set, $push: { logins: { at: 'night', address: 'secret 2' } } });
    await Order.deleteOne();
    const changes = await taken();
    expect(changes.map(({ type }) => type)).toEqual(['insert', 'update', 'delete']);
    expect(JSON.stringify(changes[1].update)).toMatch(/amex/);
    expect(JSON.stringify(changes)).not.toMatch(/secret/);
  });

  test.for([undefined, { profile: 1 }, { profile: { city: 1 } }, { name: 0 }])(
    'saving a document that was hydrated under the projection %j keeps what it lacks',
    async (project) => {
      const { Order, orders, tailrace } = await accounts(release);
      const { taken } = await follow(fromModel(Order, { hydrate: true }), tailrace, { filter: { project } });
      await Order.create(VALUES);
      const [{ document }] = await taken();
      expect(document.password).toBeUndefined();
      document.profile.city = 'Bergen';
      await document.save();
      expect(await orders.findOne()).toMatchObject({ ...VALUES, profile: { city: 'Bergen', ssn: 'secret' } });
    },
  );

  test("the base model hides its discriminators' fields too, and include brings a field back", async () => {
    const { Order, part, tailrace } = await accounts(release);
    await Order.discriminator('Admin', part({ key: hidden(), pin: hidden() })).create({
      ...VALUES,
      key: 'k',
      pin: 'p',
    });
    const rowOf = async (options) => (await fromModel(Order, options).liveQuery(tailrace)).current()[0];
    const fieldsOf = ({ password, key, pin }) => [password, key, pin];
    expect(fieldsOf(await rowOf())).toEqual([undefined, undefined, undefined]);
    for (const hydrate of [false, true]) {
      expect(fieldsOf(await rowOf({ hydrate, include: ['password', 'key'] }))).toEqual(['secret', 'k', undefined]);
    }
  });
});

test.for([false, true])('a browser gets no hidden field, with hydrate: %s', async (hydrate) => {
  const { Order, tailrace } = await accounts('mongoose-8');
  const { id } = await Order.create(VALUES);
  const orders = fromModel(Order, { hydrate });
  const server = createServer((_, response) => void serveEvents(response, orders.liveQuery(tailrace)));
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { body } = await fetch(`http://127.0.0.1:${server.address().port}`);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  const readUpTo = (end) => until(async () => end.test((text += (await reader.read()).value)));
  await readUpTo(/"ready"/);
  await Order.updateOne({}, { password: 'secret 2', card: { brand: 'amex', number: 'secret 2' } });
  await readUpTo(/"changed".*\n\n: end-of-step/);
  expect(Array.from(text.matchAll(/^data: (.*)$/gm), ([, data]) => JSON.parse(data))).toMatchObject([
    { type: 'reset' },
    { type: 'added', id, document: { _id: id, card: { brand: 'visa' } } },
    { type: 'ready' },
    { type: 'changed', id, fields: { card: { brand: 'amex' } } },
  ]);
  expect(text).not.toMatch(/secret/);
});

test('a path that is not hidden cannot be included, and a projection takes no plus or minus', async () => {
  const { Order } = await accounts('mongoose');
  for (const [call, message] of [
    [() => fromModel(Order, { include: ['pasword'] }), /Did you mean "password"/],
    [() => fromModel(Order, { include: '+password' }), /a list of paths/],
    [() => fromModel(Order).filter({ project: { '+password': 1 } }), /include: \['secret'\]/],
    [() => fromModel(Order).filter({ project: 'name' }), /filter.project must be an object/],
  ]) {
    expect(call).toThrow(expect.objectContaining(coded('INVALID_OPTIONS', message)));
  }
});

test('a schema that contains itself has its first level hidden, as in find', async () => {
  const { mongoose } = await accounts('mongoose');
  const schema = new mongoose.Schema({ token: hidden() });
  schema.add({ replies: [schema] });
  expect(fromModel(mongoose.model('Comment', schema)).filter().project).toMatchObject({ token: 0 });
});
