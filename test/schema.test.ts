import { Codec } from '@tailrace/core';
import { reactiveModel } from '@tailrace/reactive';
import { until } from '@tailrace/test-rig';
import { firstValueFrom } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { coded, collect, gate, scene } from './support/scene.ts';

const standard = (validate) => ({ '~standard': { version: 1, vendor: 'test', validate } });

/** Both turn `price.net` from text into a number, and drop the other fields. */
const SCHEMAS = {
  zod: z.object({ _id: z.number(), price: z.object({ net: z.string().transform(Number) }) }),
  async: standard(async ({ _id, price }) =>
    typeof price?.net === 'string'
      ? { value: { _id, price: { net: Number(price.net) } } }
      : { issues: [{ message: 'Not text', path: ['price', { key: 'net' }] }] },
  ),
};

const good = (_id) => ({ _id, price: { net: '5' }, other: true });
const parsed = (_id) => ({ _id, price: { net: 5 } });
const bad = (_id) => ({ _id, price: { net: false }, other: true });
const INVALID = coded('INVALID_DOCUMENT', /_id: 2.*"orders".*"price\.net"/);
const LIMITED = { retry: { attempts: 3, min: 1 } };

async function opened(tailrace, options) {
  const subscription = await tailrace.use(reactiveModel).open({ id: 'job', collection: 'orders', ...options });
  const changes = [];
  subscription.changes$.subscribe({ next: ({ change, ack }) => void (changes.push(change), ack()), error() {} });
  return { subscription, changes };
}

const WAYS = {
  blocking: collect,
  reactive: (tailrace, options) => collect(tailrace.use(reactiveModel), options),
  open: opened,
};

const documentsOf = (changes) => changes.map(({ document }) => document);

describe.for([
  ['blocking', 'zod'],
  ['reactive', 'async'],
  ['open', 'zod'],
  ['open', 'async'],
])('%s, with the %s schema', ([way, kind]) => {
  test('a bad document fails by its path after those before it, is not retried, and can be skipped', async () => {
    const at = await scene();
    const tailrace = await at.open();
    let checks = 0;
    const schema = standard(
      (value) => ((checks += Number(value._id === 2)), SCHEMAS[kind]['~standard'].validate(value)),
    );
    const failing = await WAYS[way](tailrace, { schema });
    await at.orders.insertMany([good(1), bad(2), good(3)]);
    const error = await failing.subscription.closed;
    expect(error).toMatchObject({ ...INVALID, cause: [{ message: expect.any(String) }] });
    expect(documentsOf(failing.changes)).toEqual([parsed(1)]);
    expect(checks).toBe(1);

    const skipping = await WAYS[way](tailrace, { schema: SCHEMAS[kind], onFailure: 'skip', ...LIMITED });
    await at.orders.deleteOne({ _id: 2 });
    await until(() => skipping.changes.length === 2);
    expect(documentsOf(skipping.changes)).toEqual([parsed(3), undefined]);
    expect(at.noticesOf('skipped')).toMatchObject([{ error: INVALID, change: { documentKey: { _id: 2 } } }]);
  });
});

test.for([
  ['blocking', 'zod'],
  ['reactive', 'async'],
])('%s, %s: a dead letter keeps the original, and comes once the schema is relaxed', async ([way, kind]) => {
  const at = await scene();
  const tailrace = await at.open();
  const ids = [];
  const handler = ({ id }) => (id === 1 ? Promise.reject(new Error('not now')) : void ids.push(id));
  const options = { onFailure: 'dead-letter', ...LIMITED };
  const { subscription } = await WAYS[way](tailrace, { ...options, schema: SCHEMAS[kind], handler });
  await at.orders.insertMany([good(1), bad(2), good(3)]);
  await subscription.caughtUp();
  expect(ids).toEqual([3]);
  const { deadLetters } = tailrace.admin('job');
  const letters = (await deadLetters.list()).sort((a, b) => a.change.id - b.change.id);
  expect(documentsOf(letters.map(({ change }) => change))).toEqual([good(1), bad(2)]);
  expect(letters[1].error).toMatchObject(INVALID);
  await subscription.stop();

  await expect(opened(tailrace)).rejects.toMatchObject(coded('INVALID_STATE', /"job" has dead letters/));

  const relaxed = await WAYS[way](tailrace, { ...options, schema: z.object({ _id: z.number() }) });
  await deadLetters.retry();
  await until(async () => (await deadLetters.list()).length === 0);
  expect(documentsOf(relaxed.changes).sort((a, b) => a._id - b._id)).toEqual([{ _id: 1 }, { _id: 2 }]);
});

test('snapshot rows and batches are checked, before is not, and a leave that does not fit has no document', async () => {
  const at = await scene();
  await at.db.command({ collMod: 'orders', changeStreamPreAndPostImages: { enabled: true } });
  await at.orders.insertMany([good(1), bad(2), good(3)]);
  const tailrace = await at.open();
  const changes = [];
  const { subscription } = await collect(tailrace, {
    start: 'snapshot',
    filter: { where: { other: true } },
    schema: SCHEMAS.zod,
    onFailure: 'skip',
    ...LIMITED,
    handler: undefined,
    batchHandler: (batch) => void changes.push(...batch),
  });
  await subscription.caughtUp();
  await at.orders.updateOne({ _id: 1 }, { $set: { other: false } });
  await at.orders.replaceOne({ _id: 3 }, {});
  await subscription.caughtUp();
  expect(changes.map(({ type, document, before }) => [type, document, before])).toEqual([
    ['snapshot', parsed(1), undefined],
    ['snapshot', parsed(3), undefined],
    ['leave', parsed(1), good(1)],
    ['leave', undefined, good(3)],
  ]);
  expect(at.noticesOf('skipped')).toMatchObject([{ error: INVALID }]);
  const codec = tailrace.capability(Codec);
  expect(codec.decode(codec.encode(changes[0])).document).toEqual(good(1));
});

test('observe emits the output, and errors at a bad document', async () => {
  const at = await scene();
  await at.orders.insertMany([good(1), bad(2)]);
  const observed = (await at.open())
    .use(reactiveModel)
    .observe({ collection: 'orders', start: 'snapshot', schema: SCHEMAS.zod });
  const changes = [];
  await expect(observed.forEach((change) => changes.push(change))).rejects.toMatchObject(INVALID);
  expect(documentsOf(changes)).toEqual([parsed(1)]);
});

test('whatever a schema does wrong, the error is one short line', async () => {
  const at = await scene();
  const tailrace = await at.open();
  const cause = new Error('broken');
  const issue = { message: `\u001b[2J${'x'.repeat(10_000)}`, path: [`a\nb${'y'.repeat(10_000)}`, Symbol('c')] };
  const schemas = [
    () => {
      throw cause;
    },
    () => Promise.reject(cause),
    () => undefined,
    async () => ({}),
    () => ({ issues: Array.from({ length: 1000 }, () => issue) }),
  ].map(standard);
  const all = await Promise.all(schemas.map((schema, index) => collect(tailrace, { id: `job${index}`, schema })));
  await at.insert(1);
  const errors = await Promise.all(all.map(({ subscription }) => subscription.closed));
  expect(errors).toMatchObject(schemas.map(() => coded('INVALID_DOCUMENT', /^[ -~…]{1,2500}$/)));
  expect(errors.slice(0, 2).map((error) => error.cause)).toEqual([cause, cause]);
  expect(errors[4].message).toContain('and 995 more');
});

test.for(['blocking', 'open'])('%s: a schema that never answers does not hold up a stop', async (way) => {
  const at = await scene();
  const [asked, answer] = [gate(), gate()];
  onTestFinished(() => answer.open({ value: {} }));
  const schema = standard(() => (asked.open(), answer.opened));
  const { subscription, changes } = await WAYS[way](await at.open({ stopTimeout: 50 }), { schema });
  await at.insert(1);
  await asked.opened;
  await subscription.stop();
  expect(await subscription.closed).toBeUndefined();
  expect(changes).toEqual([]);
});

test('what is no schema is refused, and so are dead letters on open and observe', async () => {
  const tailrace = await (await scene()).open();
  const observed = (_, options) =>
    firstValueFrom(tailrace.use(reactiveModel).observe({ collection: 'orders', ...options }));
  for (const way of [collect, opened, observed]) {
    for (const schema of [null, {}, 'order', z, { '~standard': { version: 2, validate() {} } }]) {
      await expect(way(tailrace, { schema })).rejects.toMatchObject(coded('INVALID_OPTIONS', /Standard Schema/));
    }
  }
  for (const way of [opened, observed]) {
    await expect(way(tailrace, { onFailure: 'dead-letter' })).rejects.toMatchObject(
      coded('INVALID_OPTIONS', /Use subscribe/),
    );
  }
});
