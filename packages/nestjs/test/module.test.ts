import { Controller, Get, Injectable, Module } from '@nestjs/common';
import { Memory } from '@tailrace/core/internal';
import { Subscription, Tailrace, TailraceModule } from '@tailrace/nestjs';
import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { coded, scene } from '../../../test/support/scene.ts';
import { application, HealthModule } from './application.ts';

@Injectable()
class Job {
  ids = [];

  @Subscription({ id: 'job', collection: 'orders', retry: { attempts: 1 } })
  handle(change) {
    if (change.id === 'bad') throw new Error('the index is broken');
    this.ids.push(change.id);
  }
}

test('positions are stored before the bootstrap hooks, and delivery waits for the last of them', async () => {
  const { url, insert, db } = await scene();
  const seen = {};

  @Controller()
  class Root {
    constructor(private readonly tailrace: Tailrace) {}

    async onApplicationBootstrap() {
      seen.stored = await this.tailrace.storedIds();
      await insert('early');
      seen.health = this.tailrace.health();
    }

    @Get('ids')
    ids() {
      return this.tailrace.status().map(({ id }) => id);
    }
  }

  const { app, listen, get, logs } = await application({
    imports: [TailraceModule.forRoot({ url, database: db.databaseName }), HealthModule],
    controllers: [Root],
    providers: [Job],
  });
  await listen();
  expect(seen).toEqual({ stored: ['job'], health: { live: true, ready: false, reasons: ['Waiting for start()'] } });
  await until(() => app.get(Job).ids.includes('early'));
  expect((await get('/ids')).body).toEqual(['job']);
  expect(await get('/health/live')).toMatchObject({ status: 200, body: { info: { tailrace: { status: 'up' } } } });
  expect(await get('/health/ready')).toMatchObject({ status: 200, body: { info: { changes: { status: 'up' } } } });
  expect(logs('log').map(({ message }) => message)).toContain('"job" is subscribed');
});

test('the module takes a memory budget, as text from the environment', async () => {
  const { url } = await scene();
  const imports = [TailraceModule.forRootAsync({ useFactory: () => ({ url, memory: '67108864' }) })];
  const { app } = await application({ imports });
  expect(app.get(Tailrace).capability(Memory).bytes).toBe(64 * 1024 * 1024);
});

test('with autoStart: false the application is live, and ready only after start()', async () => {
  const { url } = await scene();
  const imports = [TailraceModule.forRoot({ url, autoStart: false }), HealthModule];
  const { app, listen, get } = await application({ imports, providers: [Job] });
  await listen();
  expect([(await get('/health/live')).status, (await get('/health/ready')).status]).toEqual([200, 503]);
  await app.get(Tailrace).start();
  expect((await get('/health/ready')).status).toBe(200);
});

test('a fatal error is logged once with its cause, turns health down, and is not thrown', async () => {
  const { url, insert } = await scene();
  const imports = [TailraceModule.forRoot({ url }), HealthModule];
  const { listen, get, logs } = await application({ imports, providers: [Job] });
  await listen();
  await insert('bad');
  await until(async () => (await get('/health/live')).status === 503);
  const { status, body } = await get('/health/ready');
  expect(status).toBe(503);
  expect(body.error.changes.reasons).toEqual([expect.stringContaining('"job" has failed')]);
  expect(logs('error')).toMatchObject([
    { message: expect.stringContaining('HANDLER_FAILED'), stack: expect.stringContaining('Job.handle') },
  ]);
});

test('onFatal is told of a fatal error', async () => {
  const { url, insert } = await scene();
  const fatal = [];
  const onFatal = (error, id) => fatal.push([error.code, id]);
  const { app } = await application({ imports: [TailraceModule.forRoot({ url, onFatal })], providers: [Job] });
  await app.init();
  await insert('bad');
  await until(() => fatal.length > 0);
  expect(fatal).toEqual([['HANDLER_FAILED', 'job']]);
});

test('a refusal fails the bootstrap, names the method, and leaves no connection', async () => {
  const { url, client, db } = await scene();
  const appName = db.databaseName;
  const named = new URL(url);
  named.searchParams.set('appName', appName);
  const connections = () =>
    client
      .db('admin')
      .aggregate([{ $currentOp: { idleConnections: true, allUsers: true } }, { $match: { appName } }])
      .toArray();

  class Audit {
    @Subscription({ id: 'audit', collection: 'orders', images: 'exact' })
    record() {}
  }

  const imports = [TailraceModule.forRoot({ url: named.href })];
  const { app, listen } = await application({ imports, providers: [Job, Audit] });
  expect(await connections()).not.toEqual([]);
  await expect(listen()).rejects.toMatchObject(coded('IMAGES_MISSING', /Audit\.record in AppModule cannot subscribe/));
  expect(app.getHttpServer().listening).toBe(false);
  expect(app.get(Tailrace).status()).toEqual([]);
  await until(async () => (await connections()).length === 0);
});

test.for(['useFactory', 'useClass', 'useExisting'])('forRootAsync takes its options from %s', async (source) => {
  const { url, open } = await scene();

  class Settings {
    createTailraceOptions = async () => ({ url });
  }
  @Module({ providers: [Settings], exports: [Settings] })
  class SettingsModule {}

  const options = {
    useFactory: { imports: [SettingsModule], inject: [Settings], useFactory: (from) => from.createTailraceOptions() },
    useClass: { useClass: Settings },
    useExisting: { imports: [SettingsModule], useExisting: Settings },
  }[source];
  const { app } = await application({ imports: [TailraceModule.forRootAsync(options)], providers: [Job] });
  await app.init();
  expect(await (await open()).storedIds()).toEqual(['job']);
});

test('with global: false, only a module that imports it can inject from it', async () => {
  const { client, db } = await scene();
  const imports = [TailraceModule.forRoot({ client, database: db.databaseName, global: false }), HealthModule];
  await expect(application({ imports })).rejects.toThrow(/resolve dependencies of the HealthController/);
});

test.for([
  [/forRoot's argument must be an object/, () => [TailraceModule.forRoot('mongodb://127.0.0.1/shop')]],
  [/global must be/, () => [TailraceModule.forRoot({ global: 'yes' })]],
  [/autoStart must be/, () => [TailraceModule.forRoot({ autoStart: 'no' })]],
  [/"uri"/, () => [TailraceModule.forRoot({ uri: '' })]],
  [/exactly one of/, () => [TailraceModule.forRootAsync({})]],
  [/no option "url"/, () => [TailraceModule.forRootAsync({ url: '' })]],
  [/factory returns must be an object/, () => [TailraceModule.forRootAsync({ useFactory() {} })]],
  [/createTailraceOptions/, () => [TailraceModule.forRootAsync({ useClass: Job })]],
  [/set up twice/, () => [TailraceModule.forRoot(), TailraceModule.forRoot()]],
])('a mistake in the set-up is refused: %s', async ([message, imports]) => {
  const create = async () => application({ imports: imports() });
  await expect(create()).rejects.toMatchObject(coded('INVALID_OPTIONS', message));
});

test("a retry's log says why, and no log has a document's control characters", async () => {
  const { url, insert } = await scene();

  @Injectable()
  class Failing {
    @Subscription({ id: 'job', collection: 'orders', retry: { attempts: 2, min: 1 } })
    handle(change) {
      throw new RangeError(`no such sku: ${change.id}`);
    }
  }

  const { app, logs } = await application({ imports: [TailraceModule.forRoot({ url })], providers: [Failing] });
  await app.init();
  await insert('\u001b[2J\nforged');
  const { stack } = await until(() => logs('error')[0]);
  expect(logs('warn')).toMatchObject([{ message: expect.stringMatching(/retries.*no such sku/) }]);
  expect(stack).toMatch(/^Caused by: RangeError: no such sku: \\u001b\[2J\\u000aforged\n +at Failing\.handle/m);
  expect(stack).toMatch(/^[\n -~]+$/);
});
