import 'reflect-metadata';
import { Controller, Inject, Injectable } from '@nestjs/common';
import { ClientsModule, Ctx, EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import { Tailrace, TailraceModule } from '@tailrace/nestjs';
import { TailraceClient, TailraceRecord, TailraceServer } from '@tailrace/nestjs/transport';
import { until } from '@tailrace/test-rig';
import { firstValueFrom, lastValueFrom, NEVER, of, startWith } from 'rxjs';
import { expect, test } from 'vitest';
import { hear, outcomeOf } from '../../../test/support/buses.ts';
import { coded, gate } from '../../../test/support/scene.ts';
import { killCursor } from '../../../test/support/sharing.ts';
import { application } from './application.ts';
import { microservices, observe, replyOf } from './microservices.ts';

@Controller()
class Prices {
  @MessagePattern('count')
  count() {
    return of(1, 2, 3);
  }

  @MessagePattern('endless')
  endless() {
    return NEVER.pipe(startWith(1));
  }

  @MessagePattern('metadata')
  metadata(@Ctx() context) {
    return context.getMetadata();
  }
}

const CLOSING = coded('REMOTE_ERROR', /broken off its reply to "endless": The server is closing/);

test('a hybrid application shares one cursor, handles nothing before its bootstrap, and drains before its teardown', async () => {
  const { url, serve, connect, cursors } = await microservices();
  const calls = [];
  const release = gate();
  @Controller()
  class Orders {
    constructor(@Inject('PRICES') readonly prices) {}

    async onApplicationBootstrap() {
      calls.push(['bootstrap', (await replyOf(this.prices, 'count')).values]);
    }

    onModuleDestroy() {
      calls.push('destroy');
    }

    @EventPattern('order.paid', { group: 'billing' })
    async onPaid(@Payload() data) {
      calls.push(data);
      await release.opened;
      calls.push(await firstValueFrom(this.prices.send('metadata', {})));
    }

    @MessagePattern('own')
    endless() {
      return NEVER.pipe(startWith(1));
    }
  }
  const useFactory = (tailrace) => ({ customClass: TailraceClient, options: { tailrace } });
  const clients = ClientsModule.registerAsync([{ name: 'PRICES', inject: [Tailrace], useFactory }]);
  const { app, listen } = await application({
    imports: [TailraceModule.forRoot({ url }), clients],
    controllers: [Orders],
  });
  const prices = await serve([Prices]);
  const client = connect({ bus: prices.unwrap() });
  app.connectMicroservice({ strategy: new TailraceServer({ tailrace: app.get(Tailrace) }) });
  await app.startAllMicroservices();
  await lastValueFrom(client.emit('order.paid', 'early'));
  await listen();
  const stream = observe(client.send('own', {}));
  await stream.upTo(1);
  await until(async () => calls.length === 2 && (await cursors()).length === 2, {
    message: 'a cursor for each application',
  });

  const closing = app.close();
  expect((await stream.ended).error).toMatchObject(coded('REMOTE_ERROR', /The server is closing/));
  release.open();
  await closing;
  expect(calls).toEqual([['bootstrap', [1, 2, 3]], 'early', {}, 'destroy']);
});

test('a client of ClientsModule.register closes with its application, after the events that nobody has awaited', async () => {
  const { url, join, cursors } = await microservices();
  @Injectable()
  class Checkout {
    constructor(@Inject('BUS') readonly client) {}
  }
  const imports = [ClientsModule.register([{ name: 'BUS', customClass: TailraceClient, options: { url } }])];
  const { app } = await application({ imports, providers: [Checkout] });
  await app.init();
  const bus = await join();
  const heard = await hear(bus, 'order.paid');
  app.get(Checkout).client.emit('order.paid', 'last');
  await app.close();
  expect(await heard.upTo('last')).toEqual(['last']);
  await bus.tailrace.close();
  await until(async () => (await cursors()).length === 0);
});

test('a connected client that is closed at once still sends its event, and fails its request', async () => {
  const { connect, join, stored } = await microservices();
  for (const options of [{}, { bus: await join() }]) {
    const client = connect(options);
    await client.connect();
    const [sent, asked] = [observe(client.emit('order.paid', 1)), replyOf(client, 'nobody')];
    await client.close();
    expect(await sent.ended).toEqual({ values: [expect.any(String)] });
    expect((await asked).error).toMatchObject(coded('INVALID_STATE', /client has closed/));
  }
  expect(await stored.countDocuments({ topic: 'order.paid' })).toBe(2);
});

test('closing leaves a given bus or Tailrace open, without the subscriptions of the transport', async () => {
  const { serve, connect, join } = await microservices();
  const bus = await join();
  const { tailrace } = bus;
  const before = tailrace.status().map(({ id }) => id);
  for (const options of [{ bus }, { tailrace, name: 'own' }]) {
    const [app, client] = [await serve([Prices], options), connect(options)];
    expect(await replyOf(client, 'count')).toEqual({ values: [1, 2, 3] });
    expect([app.unwrap().name, client.unwrap().name]).toEqual([0, 1].map(() => options.name ?? bus.name));
    await Promise.all([app.close(), client.close()]);
    expect(tailrace.status().map(({ id }) => id)).toEqual(before);
    await bus.publish('still', 'open');
  }
});

test('a closing server finishes its requests and ends its streams, and a closing client fails its calls', async () => {
  const { serve, connect } = await microservices();
  const [called, release] = [gate(), gate()];
  @Controller()
  class Slow {
    @MessagePattern('slow')
    async slow() {
      called.open();
      await release.opened;
      return of('a', 'b');
    }
  }
  const app = await serve([Prices, Slow]);
  const client = connect();
  const [first, unanswered] = [observe(client.send('endless', {})), replyOf(client, 'nobody')];
  await first.upTo(1);
  await client.close();
  for (const { error } of [await first.ended, await unanswered])
    expect(error).toMatchObject(coded('INVALID_STATE', /client has closed/));

  const [second, slow] = [observe(client.send('endless', {})), replyOf(client, 'slow')];
  await Promise.all([second.upTo(1), called.opened]);
  const closing = app.close();
  await until(async () =>
    (await client.unwrap().peers()).every(({ subscriptions }) => subscriptions.every(({ topic }) => topic !== 'count')),
  );
  release.open();
  await closing;
  expect([await slow, await second.ended]).toMatchObject([{ values: ['a', 'b'] }, { values: [1], error: CLOSING }]);
});

test('status and on follow the cursor, and tell of a failed subscription', async () => {
  @Controller()
  class Failing {
    @EventPattern('order.paid', { onFailure: 'fail' })
    onPaid() {
      throw new Error('No such order');
    }
  }
  const { create, connect, cursors, db } = await microservices();
  const app = await create([Failing], { onFatal() {} });
  const client = connect();
  const statuses = [observe(app.status), observe(client.status)];
  const events = [];
  for (const event of ['connected', 'reconnecting', 'disconnected']) client.on(event, () => events.push(event));
  const failed = new Promise((resolve) => app.on('error', resolve));
  expect(() => client.unwrap()).toThrow(/not connected/);
  await Promise.all([app.listen(), client.connect()]);
  await lastValueFrom(client.emit('order.paid', 1));
  expect(await failed).toMatchObject({ code: 'HANDLER_FAILED' });

  await until(async () => {
    for (const listed of await cursors()) await killCursor(db, listed);
    return statuses.every(({ values }) => values.length > 1);
  });
  await until(() => statuses.every(({ values }) => values.at(-1) === 'connected'));
  await Promise.all([app.close(), client.close()]);
  for (const seen of [events, ...statuses.map(({ values }) => values)]) {
    expect(seen.join(' ')).toMatch(/^connected( reconnecting connected)+ disconnected$/);
  }
});

test.runIf('setOnProcessingStartHook' in TailraceServer.prototype)(
  "Nest's hooks for instrumentation see each call from its start to its end",
  async () => {
    const { url, serve, connect } = await microservices();
    const server = new TailraceServer({ url });
    const calls = [];
    server.setOnProcessingStartHook(
      (_id, context, proceed) => void (calls.push(`start ${context.getTopic()}`), proceed()),
    );
    server.setOnProcessingEndHook((_id, context) => calls.push(`end ${context.getTopic()}`));
    await serve([Prices], server);
    expect(await replyOf(connect(), 'count')).toEqual({ values: [1, 2, 3] });
    expect(calls).toEqual(['start count', 'end count']);
  },
);

test.runIf('setOnDispatchHook' in TailraceClient.prototype)(
  "the metadata of Nest 12's dispatch hook travels as headers",
  async () => {
    const { serve, connect } = await microservices();
    await serve([Prices]);
    const client = connect();
    client.setOnDispatchHook((packet) => (packet.metadata = { trace: 'abc', tenant: 'default' }));
    const record = new TailraceRecord(1, { headers: { tenant: 'acme' } });
    expect(await replyOf(client, 'metadata', record)).toEqual({ values: [{ trace: 'abc', tenant: 'acme' }] });
  },
);

test('bad options and records are refused, and a failed connection is tried again', async () => {
  const { connect, join, open } = await microservices();
  const bus = await join();
  for (const [make, message] of [
    [() => new TailraceServer('mongodb://app:secret@localhost/shop'), /argument must be an object of options\.$/],
    [() => new TailraceServer({ queue: 'billing' }), /"queue"/],
    [() => new TailraceServer({ group: '' }), /group must be a name/],
    [() => new TailraceServer({ events: { batch: {} } }), /"batch"/],
    [() => new TailraceServer({ requests: { retry: {} } }), /"retry"/],
    [() => new TailraceServer({ bus, name: 'a' }), /name has no effect beside bus/],
    [() => new TailraceClient({ tailrace: bus.tailrace, url: 'x' }), /url has no effect beside tailrace/],
    [() => new TailraceClient({ bus: Promise.resolve(bus) }), /Await it first/],
    [() => new TailraceClient({ tailrace: {} }), /tailrace must be/],
    [() => new TailraceClient({ timeout: 0 }), /at least 1 ms/],
    [() => new TailraceClient().on('conected', () => {}), /must be one of/],
  ]) {
    expect(make).toThrow(expect.objectContaining(coded('INVALID_OPTIONS', message)));
  }
  const client = connect({ bus });
  for (const [call, options, message] of [
    ['send', { key: 1 }, /send\(\).*"key"/],
    ['emit', { timeout: 1 }, /emit\(\).*"timeout"/],
    ['send', { headers: 'text' }, /headers must be/],
    ['send', { headers: { n: 1 } }, /The header .* must be a string/],
  ]) {
    const error = await outcomeOf(lastValueFrom(client[call]('topic', new TailraceRecord(1, options))));
    expect(error).toMatchObject(coded('INVALID_OPTIONS', message));
  }

  const tailrace = await open();
  let isDown = true;
  const subscribe = (options) => (isDown ? Promise.reject(new Error('Down')) : tailrace.subscribe(options));
  const flaky = connect({ tailrace: { ...tailrace, subscribe } });
  await expect(flaky.connect()).rejects.toThrow('Down');
  isDown = false;
  expect(await flaky.connect()).toBe(flaky.unwrap());
});
