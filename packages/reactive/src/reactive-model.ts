import { BARRIER_OPTIONS, barrierPlanOf, type BarrierOptions } from '@tailrace/blocking';
import {
  deliveryOf,
  type OnlyInserts,
  type Subscribe,
  type SubscribeOptions,
  type WithImages,
} from '@tailrace/blocking';
import { checkCount, checkKeys, modelOf, SUBSCRIPTION_OPTIONS, supervisorOf } from '@tailrace/core';
import type { Change, Document, Feed, InsertChange, Model, ModelOptions, Status } from '@tailrace/core';
import type { Subscription, SubscriptionOptions } from '@tailrace/core';
import type { Observable } from 'rxjs';
import type { Acknowledgeable } from './ack-window.js';
import { awaitObservable } from './await-observable.js';
import { observe, type ObserveOptions } from './observe.js';
import { Outlet } from './outlet.js';
import { statusStream } from './status-stream.js';

export interface ReactiveSubscription extends Subscription {
  /** The status now and each time it differs. It completes after `stopped` or `failed`. */
  readonly status$: Observable<Status>;
}

export interface OpenOptions extends SubscriptionOptions, BarrierOptions {
  /** The most changes that are emitted and not yet acknowledged. 500 by default. */
  readonly window?: number;
}

export interface OpenSubscription<C = Change> extends ReactiveSubscription {
  /** For one subscriber at a time. It completes on stop, and errors on failure. */
  readonly changes$: Observable<Acknowledgeable<C>>;
}

export interface ReactiveModel extends Model {
  /** A change counts as handled when its handler's Observable completes. */
  readonly subscribe: Subscribe<ReactiveSubscription>;

  /** A cold Observable of changes. Nothing is stored, and nothing waits for the subscriber. */
  observe<T = Document>(options: ObserveOptions & OnlyInserts): Observable<InsertChange<T>>;
  observe<T = Document>(options: ObserveOptions & WithImages): Observable<Change<T>>;
  observe<T = Document>(options: ObserveOptions): Observable<Change<T, T | undefined>>;

  /** A durable subscription whose changes are acknowledged one by one, in any order. */
  open<T = Document>(options: OpenOptions & OnlyInserts): Promise<OpenSubscription<InsertChange<T>>>;
  open<T = Document>(options: OpenOptions & WithImages): Promise<OpenSubscription<Change<T>>>;
  open<T = Document>(options: OpenOptions): Promise<OpenSubscription<Change<T, T | undefined>>>;

  /** What `status()` gives, now and each time it differs. It completes on `close`. */
  readonly status$: Observable<Status[]>;
}

export function reactiveModel(feed: Feed, options?: ModelOptions): ReactiveModel {
  const supervisor = supervisorOf(feed, options);

  function withStatus(handle: Subscription): ReactiveSubscription {
    const isFinal = ({ state }: Status) => state === 'stopped' || state === 'failed';
    return { ...handle, status$: statusStream(supervisor, () => handle.status(), isFinal) };
  }

  async function subscribe(options: SubscribeOptions): Promise<ReactiveSubscription> {
    return withStatus(await supervisor.subscribe(options, deliveryOf(options, awaitObservable)));
  }

  async function open(options: OpenOptions): Promise<OpenSubscription> {
    checkKeys('open', options, [...SUBSCRIPTION_OPTIONS, ...BARRIER_OPTIONS, 'window']);
    const outlet = new Outlet(checkCount('window', options.window ?? 500), barrierPlanOf(options, awaitObservable));
    const handle = await supervisor.subscribe(options, outlet.deliver);
    void handle.closed.then((error) => outlet.end(error));
    return { ...withStatus(handle), changes$: outlet.changes$ };
  }

  return {
    ...modelOf(feed, supervisor),
    subscribe,
    open,
    observe: (options: ObserveOptions) => observe(supervisor, options),
    status$: statusStream(
      supervisor,
      () => supervisor.status(),
      () => false,
    ),
  } as ReactiveModel;
}
