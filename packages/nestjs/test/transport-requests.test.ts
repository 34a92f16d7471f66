import 'reflect-metadata';
import { Catch, Controller, Inject, ParseIntPipe, Scope, UseFilters, UseGuards, UseInterceptors } from '@nestjs/common';
import { CONTEXT, Ctx, EventPattern, MessagePattern, Payload, RpcException } from '@nestjs/microservices';
import { TailraceContext, TailraceRecord, TailraceRecordBuilder } from '@tailrace/nestjs/transport';
import { until } from '@tailrace/test-rig';
import { Decimal128, Long, ObjectId } from 'mongodb';
import { concat, EMPTY, finalize, firstValueFrom, from, map, NEVER, of, startWith, Subject, throwError } from 'rxjs';
import { expect, test, vi } from 'vitest';
import { hear, outcomeOf } from '../../../test/support/buses.ts';
import { coded, gate, range } from '../../../test/support/scene.ts';
import { microservices, observe, replyOf } from './microservices.ts';

const INTERNAL = { status: 'error', message: 'Internal server error' };
const PACKETS = 'tailrace.nestjs.packet';

/** A controller with one `@MessagePattern` for each function. */
function answering(methods, extras = {}) {
  @Controller()
  class Answers {}
  for (const [pattern, method] of Object.entries(methods)) {
    const descriptor = { value: (data, context) => method(data, context) };
    Object.defineProperty(Answers.prototype, pattern, descriptor);
    Payload()(Answers.prototype, pattern, 0);
    Ctx()(Answers.prototype, pattern, 1);
    MessagePattern(pattern, extras)(Answers.prototype, pattern, descriptor);
  }
  return [Answers];
}

test('a reply of one value or of none arrives as on Redis, and costs one answer', async () => {
  const { serve, connect, stored } = await microservices();
  const bson = { id: new ObjectId(), at: new Date(), price: new Decimal128('9.99'), count: Long.fromInt(3) };
  const lookalike = { 'tailrace.nestjs': { type: 'error', error: 'only data' } };
  const methods = {
    echo: (data) => data,
    promise: async () => 0,
    nil: () => null,
    nothing() {},
    empty: () => EMPTY,
    one: () => from(Promise.resolve('one')),
  };
  await serve(answering(methods));
  const client = connect();
  expect(await replyOf(client, 'echo', bson)).toEqual({ values: [bson] });
  expect(await replyOf(client, 'echo', lookalike)).toEqual({ values: [lookalike] });
  const replies = await Promise.all(['promise', 'nil', 'nothing', 'empty', 'one'].map((each) => replyOf(client, each)));
  expect(replies).toEqual([[0], [null], [], [], ['one']].map((values) => ({ values })));
  const kinds = await Promise.all(['request', 'answer', 'message'].map((kind) => stored.countDocuments({ kind })));
  expect(kinds).toEqual([7, 7, 0]);
});

test('an object pattern matches whatever the order of its keys, and the context describes the request', async () => {
  @Controller()
  class Math {
    @MessagePattern({ role: 'math', cmd: 'describe' })
    describe(@Ctx() context: TailraceContext) {
      const headers = context.getHeaders();
      return [
        context.getTopic(),
        context.getSender(),
        headers,
        context.getId(),
        context.getSentAt(),
        context.getSignal().aborted,
      ];
    }
  }
  const { serve, connect, stored } = await microservices();
  await serve([Math]);
  const record = new TailraceRecordBuilder(1).setHeaders({ tenant: 'acme' }).build();
  const reply = await firstValueFrom(connect({ name: 'web' }).send({ cmd: 'describe', role: 'math' }, record));
  const { _id, sentAt } = await stored.findOne({ kind: 'request' });
  expect(reply).toEqual(['{"cmd":"describe","role":"math"}', 'web', { tenant: 'acme' }, _id, sentAt, false]);
});

test('errors arrive in the shape that they have on Redis', async () => {
  const { serve, connect, errors } = await microservices();
  await serve(
    answering({
      text: () => Promise.reject(new RpcException('No such SKU')),
      object: () => throwError(() => new RpcException({ code: 404, details: ['sku'] })),
      unknown: () => Promise.reject(new Error('The password is wrong')),
      late: () =>
        concat(
          of(1, 2),
          throwError(() => new RpcException('Broken')),
        ),
    }),
  );
  const client = connect();
  expect(await Promise.all(['text', 'object', 'unknown', 'late'].map((each) => replyOf(client, each)))).toStrictEqual([
    { values: [], error: { status: 'error', message: 'No such SKU' } },
    { values: [], error: { code: 404, details: ['sku'] } },
    { values: [], error: INTERNAL },
    { values: [1, 2], error: { status: 'error', message: 'Broken' } },
  ]);
  expect(errors).toEqual(['The password is wrong']);
});

test('guards, pipes, interceptors, filters and request scope apply', async () => {
  const guard = { canActivate: (host) => host.switchToRpc().getContext().getHeaders().role === 'admin' };
  const interceptor = { intercept: (_host, next) => next.handle().pipe(map((data) => ({ data }))) };
  @Catch()
  class PassOn {
    catch(error) {
      const statusCode = error.getStatus();
      return throwError(() => Object.assign(new Error('Hidden'), { statusCode }));
    }
  }
  let instances = 0;
  @Controller({ scope: Scope.REQUEST })
  class Scoped {
    instance = ++instances;
    constructor(@Inject(CONTEXT) readonly request) {}

    @MessagePattern('double')
    @UseInterceptors(interceptor)
    @UseFilters(new PassOn())
    double(@Payload(ParseIntPipe) n) {
      return [n * 2, this.instance, this.request.getContext().getTopic()];
    }

    @MessagePattern('secret')
    @UseGuards(guard)
    secret() {
      return 'open';
    }

    @MessagePattern('broken filter')
    @UseFilters(new PassOn())
    broken() {
      throw new Error('This has no getStatus');
    }
  }
  const { serve, connect, stored, errors } = await microservices();
  await serve([Scoped]);
  const client = connect();
  expect(await replyOf(client, 'double', '21')).toEqual({ values: [{ data: [42, 1, 'double'] }] });
  expect(await replyOf(client, 'double', '1')).toEqual({ values: [{ data: [2, 2, 'double'] }] });
  expect((await replyOf(client, 'double', 'x')).error).toStrictEqual({ statusCode: 400 });
  expect((await replyOf(client, 'secret')).error).toEqual({ status: 'error', message: 'Forbidden resource' });
  expect(await replyOf(client, 'secret', new TailraceRecord(1, { headers: { role: 'admin' } }))).toEqual({
    values: ['open'],
  });
  expect((await replyOf(client, 'broken filter')).error).toEqual(INTERNAL);
  expect(errors).toEqual([expect.stringContaining('getStatus')]);
  expect(await stored.countDocuments({ kind: 'message' })).toBe(0);
});

test('each caller gets its own values in order, although all the clients have one name', async () => {
  const { serve, connect } = await microservices();
  await serve(answering({ count: (first) => from(range(100, first)) }));
  const clients = [connect({ name: 'web' }), connect({ name: 'web' })];
  const replies = await Promise.all(range(6).map((n) => replyOf(clients[n % 2], 'count', n * 1000)));
  expect(replies).toEqual(range(6).map((n) => ({ values: range(100, n * 1000) })));
});

test('a quiet stream outlives the timeout, delivers each value as it comes, and holds up no other request', async () => {
  const { serve, connect, stored } = await microservices();
  const prices = new Subject();
  await serve(answering({ prices: () => prices.pipe(startWith('first')) }, { concurrency: 1 }));
  const [client, other] = [connect({ name: 'web', timeout: '1500ms' }), connect({ name: 'web' })];
  await other.connect();
  const [stream, second] = [observe(client.send('prices', {})), observe(other.send('prices', {}))];
  await Promise.all([stream.upTo('first'), second.upTo('first')]);
  await until(async () => (await stored.countDocuments({ 'payload.type': 'pong' })) > 4);
  prices.next('second');
  await stream.upTo('second');
  prices.complete();
  expect(await Promise.all([stream.ended, second.ended])).toEqual(
    range(2).map(() => ({ values: ['first', 'second'] })),
  );
});

test('unsubscribing stops the stream on the server, also before its first value', async () => {
  const { serve, connect } = await microservices();
  const [called, release] = [gate(), gate()];
  const ended = [];
  const endless = (name, context) =>
    NEVER.pipe(
      startWith(1),
      finalize(() => ended.push([name, context.getSignal().aborted])),
    );
  await serve(
    answering({ now: endless, later: async (...args) => (called.open(), await release.opened, endless(...args)) }),
  );
  const client = connect({ timeout: '10m' });
  expect(await firstValueFrom(client.send('now', 'after'))).toBe(1);
  await until(() => ended.length === 1);

  const early = observe(client.send('later', 'before'));
  await called.opened;
  early.unsubscribe();
  release.open();
  await until(() => ended.length === 2);
  expect([ended, early.values]).toEqual([
    [
      ['after', true],
      ['before', true],
    ],
    [],
  ]);
});

test('a call leaves no timer behind, however it ends', async () => {
  const { serve, connect } = await microservices();
  const called = gate();
  await serve(
    answering({ two: () => of(1, 2), endless: () => NEVER.pipe(startWith(1)), never: () => (called.open(), NEVER) }),
    { stopTimeout: 0 },
  );
  const client = connect({ timeout: 987_654 });
  const [set, repeat, clear, stop] = ['setTimeout', 'setInterval', 'clearTimeout', 'clearInterval'].map((name) =>
    vi.spyOn(globalThis, name),
  );
  const timersOf = (spy, ms) =>
    spy.mock.results.filter((_, index) => spy.mock.calls[index][1] === ms).map(({ value }) => value);
  await replyOf(client, 'two');
  await firstValueFrom(client.send('endless', {}));
  const waiting = observe(client.send('never', {}));
  await called.opened;
  waiting.unsubscribe();
  const timers = [...timersOf(set, 987_654), ...timersOf(repeat, 987_654 / 3)];
  expect(timers.length).toBeGreaterThan(6);
  await until(() => timers.every((timer) => [...clear.mock.calls, ...stop.mock.calls].flat().includes(timer)));
});

test('a request times out without a handler, with only an event handler, and with a handler that gives nothing', async () => {
  @Controller()
  class Events {
    @EventPattern('event')
    onEvent() {}
  }
  const { serve, connect } = await microservices();
  const ended = gate();
  await serve([Events, ...answering({ silent: () => NEVER.pipe(finalize(ended.open)) })]);
  const short = new TailraceRecordBuilder({}).setTimeout('1s').build();
  const replies = [
    replyOf(connect({ timeout: 200 }), 'nobody'),
    ...['event', 'silent'].map((each) => replyOf(connect(), each, short)),
  ];
  expect((await Promise.all(replies)).map(({ error }) => error)).toMatchObject(
    [/200 ms/, /1000 ms/, /1000 ms/].map((text) => coded('REQUEST_TIMEOUT', text)),
  );
  await ended.opened;
});

test('each side gives a stream up when the other has gone silent', async () => {
  const { serve, connect, join } = await microservices();
  const [serverBus, clientBus] = await Promise.all([join({ name: 'prices' }), join()]);
  const ended = gate();
  await serve(answering({ prices: () => NEVER.pipe(startWith(1), finalize(ended.open)) }), { bus: serverBus });
  const stream = observe(connect({ bus: clientBus, timeout: '1500ms' }).send('prices', {}));
  await stream.upTo(1);
  for (const bus of [serverBus, clientBus]) vi.spyOn(bus, 'publish').mockResolvedValue('lost');
  expect(await stream.ended).toMatchObject({
    values: [1],
    error: coded('REQUEST_TIMEOUT', /"prices" has been silent/),
  });
  await ended.opened;
});

test('of a request that was handled twice, the client follows one stream, and puts it in order', async () => {
  const { connect, join } = await microservices();
  const bus = await join();
  await bus.answer('count', async ({ headers, sender: to }) => {
    const { call } = JSON.parse(headers['tailrace-nestjs']);
    const value = (stream, index) => ({ call, stream, index, type: 'value', value: `${stream} ${index}` });
    const complete = { call, stream: 'second', index: 2, type: 'complete' };
    const packets = [value('crashed', 0), value('second', 1), complete, value('second', 0), value('second', 0)];
    await bus.publishMany(PACKETS, packets, { to });
    return { 'tailrace.nestjs': { type: 'stream', stream: 'second', server: bus.name } };
  });
  const control = await hear(bus, 'tailrace.nestjs.control');
  expect(await replyOf(connect(), 'count')).toEqual({ values: ['second 0', 'second 1'] });
  expect(await until(() => control.payloads()[0])).toEqual({ type: 'cancel', stream: 'crashed' });
});

test('a value that cannot be sent ends the reply with an error, after the values before it', async () => {
  const { serve, connect } = await microservices();
  await serve(answering({ one: () => new Set(), some: () => of(1, new Set(), 3) }));
  const client = connect();
  const error = coded('REMOTE_ERROR', /cannot be sent, because it is of the type "Set"/);
  expect(await replyOf(client, 'one')).toMatchObject({ values: [], error });
  expect(await replyOf(client, 'some')).toMatchObject({ values: [1], error });
});

test('a plain bus and Nest answer each other', async () => {
  const { serve, connect, join, stored } = await microservices();
  const refuse = () => Promise.reject(new RpcException({ message: 'No such SKU', code: 'NO_SKU' }));
  await serve(answering({ sum: ([a, b]) => a + b, count: () => of(1, 2, 3), refuse }));
  const bus = await join();
  expect([await bus.request('sum', [1, 2]), await bus.request('count', {})]).toEqual([3, 3]);
  expect(await outcomeOf(bus.request('refuse', {}))).toMatchObject({
    code: 'REMOTE_ERROR',
    cause: { message: 'No such SKU', code: 'NO_SKU' },
  });
  await bus.answer('gateway', ({ payload, headers }) => bus.request(payload, {}, { headers }));
  const client = connect();
  expect(await replyOf(client, 'gateway', 'count')).toEqual({ values: [3] });
  expect((await replyOf(client, 'gateway', 'refuse')).error).toMatchObject(coded('REMOTE_ERROR', /No such SKU/));
  expect(await stored.countDocuments({ topic: PACKETS })).toBe(0);
});

test("`to` chooses the process, and the extras replace the server's defaults", async () => {
  const { serve, connect } = await microservices();
  const never = () => new Promise(() => {});
  for (const name of ['a', 'b']) {
    const controllers = [
      ...answering({ who: () => name, slow: never }),
      ...answering({ slower: never }, { timeout: 60 }),
    ];
    await serve(controllers, { name, requests: { timeout: 50 } });
  }
  const client = connect();
  const ask = (to) => firstValueFrom(client.send('who', new TailraceRecordBuilder().setTo(to).build()));
  expect([await ask('b'), await ask('a')]).toEqual(['b', 'a']);
  expect((await replyOf(client, 'slow')).error).toMatchObject(coded('REMOTE_ERROR', /more than 50 ms/));
  expect((await replyOf(client, 'slower')).error).toMatchObject(coded('REMOTE_ERROR', /more than 60 ms/));
});
