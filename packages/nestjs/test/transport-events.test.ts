import 'reflect-metadata';
import { Controller, Scope } from '@nestjs/common';
import { Ctx, EventPattern, MessagePattern, Payload, RpcException, Transport } from '@nestjs/microservices';
import { TAILRACE_TRANSPORT, TailraceContext, TailraceRecordBuilder } from '@tailrace/nestjs/transport';
import { until } from '@tailrace/test-rig';
import { ObjectId } from 'mongodb';
import { defer, lastValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { hear } from '../../../test/support/buses.ts';
import { coded, gate, range } from '../../../test/support/scene.ts';
import { microservices } from './microservices.ts';

const emit = (client, data, pattern = 'order.paid') => lastValueFrom(client.emit(pattern, data));
const keyed = (data) => new TailraceRecordBuilder(data).setKey('one').build();

/** A controller that records each payload of `order.paid`, and then calls `then`. */
function listening(extras = {}, then = (_data, _context): unknown => undefined, scope = Scope.DEFAULT) {
  const seen = [];
  @Controller({ scope })
  class Listener {
    @EventPattern('order.paid', extras)
    onPaid(@Payload() data, @Ctx() context: TailraceContext) {
      seen.push(data);
      return then(data, context);
    }
  }
  const upTo = async (marker) => (await until(() => seen.includes(marker), { message: `no event ${marker}` }), seen);
  return Object.assign(Listener, { seen, upTo });
}

test('every handler of every running process gets each event once, and so does a plain bus', async () => {
  const { serve, connect, join } = await microservices();
  const listeners = [listening(), listening({}, undefined, Scope.REQUEST), listening(), listening()];
  await serve(listeners.slice(0, 3));
  await serve(listeners.slice(3));
  const bus = await join();
  const plain = await hear(bus, 'order.paid');
  const order = { _id: new ObjectId(), at: new Date() };
  await emit(connect(), order);
  await bus.publish('order.paid', 'end');
  for (const each of [...listeners, plain]) expect(await each.upTo('end')).toEqual([order, 'end']);
});

test('a slow event holds up only those of its key', async () => {
  const { serve, connect } = await microservices();
  const slow = gate();
  const listener = listening({}, (data) => data === 'slow' && defer(() => slow.opened));
  await serve([listener]);
  const client = connect();
  for (const data of [keyed('slow'), keyed('behind'), 'other']) await emit(client, data);
  expect(await listener.upTo('other')).toEqual(['slow', 'other']);
  slow.open();
  await listener.upTo('behind');
});

test('without a group an error is logged, and the next event goes on', async () => {
  const { serve, connect, errors } = await microservices();
  const failing = listening({}, (data) => data === 'bad' && Promise.reject(new Error('No such order')));
  const other = listening();
  await serve([failing, other]);
  const client = connect();
  for (const data of ['bad', 'good']) await emit(client, keyed(data));
  expect([await failing.upTo('good'), await other.upTo('good')]).toEqual(range(2).map(() => ['bad', 'good']));
  expect(errors).toContain('No such order');
});

test('one process of a group gets each event, also one that was emitted while none was running', async () => {
  const { serve, connect } = await microservices();
  const options = { group: 'billing', events: { partitions: 4 }, lease: { ttl: '4s', heartbeat: 100 } };
  const client = connect();
  await (await serve([listening()], options)).close();
  await emit(client, -1);
  const members = [listening(), listening()];
  const everywhere = [listening({ group: false }), listening({ group: false })];
  const mail = listening({ group: 'mail' });
  await serve([members[0], everywhere[0], mail], options);
  await serve([members[1], everywhere[1]], options);
  await Promise.all(range(50).map((n) => emit(client, n)));
  const inGroup = () => members.flatMap(({ seen }) => seen);
  await until(() => inGroup().length >= 51 && [...everywhere, mail].every(({ seen }) => seen.length >= 50));
  const sorted = (list) => list.toSorted((a, b) => a - b);
  expect(sorted(inGroup())).toEqual(range(51, -1));
  for (const { seen } of [...everywhere, mail]) expect(sorted(seen)).toEqual(range(50));
});

test('in a group an error is retried, once all the handlers have ended, and then becomes a dead letter', async () => {
  const { serve, connect, open } = await microservices();
  const tailrace = await open();
  const calls = [];
  const failing = listening({}, (_data, context) => {
    calls.push(`fail ${context.getAttempt()}`);
    return defer(() => Promise.reject(new RpcException({ message: 'Card declined', code: 'DECLINED' })));
  });
  const slow = listening({}, async (_data, context) => {
    await tailrace.storedIds();
    calls.push(`done ${context.getAttempt()}`);
  });
  const retry = { attempts: 2, min: 1, when: (error) => error.code === 'DECLINED' };
  await serve([failing, slow], { tailrace, group: 'billing', events: { retry, onFailure: 'dead-letter' } });
  await emit(connect(), 'bad');
  const { deadLetters } = tailrace.admin('tailrace_messages/order.paid/group/billing');
  const letter = await until(async () => (await deadLetters.list())[0]);
  expect(JSON.stringify(letter)).toContain('Card declined');
  expect(calls).toEqual(['fail 1', 'done 1', 'fail 2', 'done 2']);
});

test('an event whose Observable has not completed at a stop comes again', async () => {
  const { serve, connect } = await microservices();
  const signals = [];
  const stuck = listening({}, (_data, context) => (signals.push(context.getSignal()), defer(() => gate().opened)));
  const app = await serve([stuck], { group: 'billing', stopTimeout: 50 });
  await emit(connect(), 'unfinished');
  await stuck.upTo('unfinished');
  await app.close();
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
  const next = listening();
  await serve([next], { group: 'billing' });
  await next.upTo('unfinished');
});

test('a record carries a key, headers, a ttl, an addressee and a transaction', async () => {
  const { serve, connect, client: mongo, db, stored, orders } = await microservices();
  const contexts = [];
  const [a, b] = [listening({}, (_data, context) => void contexts.push(context)), listening()];
  const write = (_id, context) => orders.insertOne({ _id }, { session: context.getTransaction().session });
  await serve([a], { name: 'a' });
  await serve([b], { name: 'b' });
  await serve([listening({ group: 'ledger', transactional: true }, write)], {
    url: undefined,
    client: mongo,
    database: db.databaseName,
  });
  const client = connect();
  const record = (data) => new TailraceRecordBuilder().setData(data);
  const id = await emit(
    client,
    record('for a').setTo('a').setKey(7).setTtl('1m').setHeaders({ tenant: 'acme' }).build(),
  );
  const session = mongo.startSession();
  session.startTransaction();
  await emit(client, record('aborted').setSession(session).build());
  await session.abortTransaction();
  await session.withTransaction(() => emit(client, record('committed').setSession(session).build()));
  expect([await a.upTo('committed'), await b.upTo('committed')]).toEqual([['for a', 'committed'], ['committed']]);
  expect([contexts[0].getId(), contexts[0].getKey(), contexts[0].getHeaders()]).toEqual([id, 7, { tenant: 'acme' }]);
  const { sentAt, expiresAt } = await stored.findOne({ _id: id });
  expect(expiresAt - sentAt).toBe(60_000);
  await until(() => orders.findOne({ _id: 'committed' }));
});

test('emit reaches a @MessagePattern unless the pattern has an event handler, and no handler of another transport', async () => {
  const calls = [];
  @Controller()
  class Mixed {
    @MessagePattern('only')
    only() {
      calls.push('only');
    }
    @EventPattern('both', TAILRACE_TRANSPORT)
    event() {
      calls.push('event');
    }
    @MessagePattern('both')
    request() {
      return calls.push('request');
    }
    @EventPattern('both', Transport.REDIS)
    redis() {
      calls.push('redis');
    }
  }
  const { serve, connect } = await microservices();
  await serve([Mixed]);
  const client = connect();
  for (const pattern of ['both', 'only']) await emit(client, {}, pattern);
  await until(() => calls.length >= 2);
  await lastValueFrom(client.send('both', {}));
  expect(calls.toSorted((a, b) => a.localeCompare(b))).toEqual(['event', 'only', 'request']);
});

test.for([
  [[{ partitions: 2 }], /handler of "order.paid" cannot subscribe. partitions needs a group/],
  [[{ group: 7 }], /handler of "order.paid" cannot subscribe. group must be/],
  [[{ retry: 3 }], /handler of "order.paid" cannot subscribe. retry must be/],
  [[{ group: 'a' }, { group: 'a', concurrency: 2 }], /in the group "a" share a subscription, but differ/],
])('the extras %j fail the start, and leave nothing open', async ([extras, message]) => {
  const { create, cursors } = await microservices();
  const app = await create(extras.map((each) => listening(each)));
  await expect(app.listen()).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
  await until(async () => (await cursors()).length === 0);
});
