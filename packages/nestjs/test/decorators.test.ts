import { Controller, Injectable, Module, Scope } from '@nestjs/common';
import { BatchSubscription, Subscription, TailraceModule } from '@tailrace/nestjs';
import { until } from '@tailrace/test-rig';
import { defer, EMPTY, Observable, throwError } from 'rxjs';
import { expect, test } from 'vitest';
import { coded, scene } from '../../../test/support/scene.ts';
import { application } from './application.ts';

const on = (id, more = {}) => ({ id, collection: 'orders', ...more });

async function bootstrap(url, { imports = [], ...metadata }) {
  const { app } = await application({ imports: [TailraceModule.forRoot({ url }), ...imports], ...metadata });
  return app.init();
}

test('methods are found on controllers, base classes, aliases and what factories make', async () => {
  const { url, insert } = await scene();
  const calls = [];
  const wrapped = (_prototype, _method, { value }) => ({ value: () => value('wrapped') });

  class Base {
    @Subscription(on('inherited'))
    kept() {
      calls.push(`kept by ${this.constructor.name}`);
    }
    @Subscription(on('overridden'))
    overridden() {
      calls.push('the base');
    }
    @Subscription(on('replaced'))
    redecorated() {}
  }
  class Child extends Base {
    overridden() {
      calls.push('the override');
    }
    @Subscription(on('anew'))
    redecorated() {
      calls.push('redecorated');
    }
  }
  @Controller()
  class Routes {
    @wrapped
    @Subscription(on('controller'))
    handle(text) {
      calls.push(text);
    }
  }
  class Made {
    @Subscription(on('one'))
    @Subscription(on('two'))
    handle() {
      calls.push('made');
    }
  }

  const app = await bootstrap(url, {
    controllers: [Routes],
    providers: [
      Child,
      { provide: 'alias', useExisting: Child },
      { provide: 'made', useFactory: () => new Made() },
      { provide: 'nothing', useValue: null },
      { provide: 'bare', useValue: Object.create(null) },
    ],
  });
  await insert(1);
  await until(() => calls.length >= 6);
  await app.close();
  expect(calls.toSorted((a, b) => a.localeCompare(b))).toEqual([
    'kept by Child',
    'made',
    'made',
    'redecorated',
    'the override',
    'wrapped',
  ]);
});

test('a batch method gets arrays, and a hook gets the provider as this', async () => {
  const { url, insert } = await scene();
  await insert(1, 2, 3);
  function onSnapshot({ phase }) {
    this.calls.push(phase);
  }
  class Indexer {
    calls = [];
    @BatchSubscription(on('index', { start: 'snapshot', batch: { size: 2 }, onSnapshot }))
    put(changes) {
      this.calls.push(changes.map(({ id }) => id));
    }
  }
  const { calls } = (await bootstrap(url, { providers: [Indexer] })).get(Indexer);
  await until(() => calls.includes('end'));
  expect(calls).toEqual(['begin', [1, 2], [3], 'end']);
});

test('an Observable is run to its end, retried on an error, and unsubscribed at a timeout', async () => {
  const { url, insert } = await scene();
  const steps = [];
  class Relay {
    @Subscription(on('relay', { timeout: 200, retry: { min: 1 } }))
    async send({ id }, { attempt }) {
      return defer(() => {
        steps.push(`${id}/${attempt}`);
        if (id === 'b' || attempt > 2) return EMPTY;
        if (attempt === 1) return throwError(() => new Error('refused'));
        return new Observable((subscriber) => {
          subscriber.next('a value is not the end');
          return () => steps.push('unsubscribed');
        });
      });
    }
  }
  await bootstrap(url, { providers: [Relay] });
  await insert('a', 'b');
  await until(() => steps.includes('b/1'));
  expect(steps).toEqual(['a/1', 'a/2', 'unsubscribed', 'a/3', 'b/1']);
});

class Job {
  @Subscription(on('job'))
  handle() {}
}
@Injectable({ scope: Scope.REQUEST })
class PerRequest {}
@Injectable()
class Dependent extends Job {
  constructor(readonly perRequest: PerRequest) {
    super();
  }
}
@Module({ providers: [Job] })
class OtherModule {}
const scoped = (scope) => ({ providers: [{ provide: Job, useClass: Job, scope }] });

test.for([
  ['a request-scoped class', scoped(Scope.REQUEST), 'INVALID_OPTIONS', /Job\.handle.*request-scoped/],
  ['a transient class', scoped(Scope.TRANSIENT), 'INVALID_OPTIONS', /Job\.handle.*transient/],
  ['a request-scoped dependency', { providers: [PerRequest, Dependent] }, 'INVALID_OPTIONS', /Dependent\.handle/],
  ['a class in two modules', { providers: [Job], imports: [OtherModule] }, 'DUPLICATE_ID', /AppModule.*OtherModule/],
])('%s fails the bootstrap before anything is stored', async ([, metadata, code, message]) => {
  const { url, records } = await scene();
  await expect(bootstrap(url, metadata)).rejects.toMatchObject(coded(code, message));
  expect(await records.countDocuments()).toBe(0);
});

test.for([
  [/not static/, on('a'), Job],
  [/Job\.handle needs options with an id/, undefined, Job.prototype],
  [/takes no handler/, on('a', { handler() {} }), Job.prototype],
  [/use @BatchSubscription/, on('a', { batch: {} }), Job.prototype],
])('a misused decorator is refused where it stands: %s', ([message, options, target]) => {
  expect(() => Subscription(options)(target, 'handle', { value() {} })).toThrow(message);
});
