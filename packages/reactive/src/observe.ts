import { randomUUID } from 'node:crypto';
import type { BarrierOptions, SchemaOption } from '@tailrace/blocking';
import { BARRIER_OPTIONS, deliveryOf } from '@tailrace/blocking/internal';
import type { Change, Document, Duration, SubscriptionOptions } from '@tailrace/core';
import { AbortScope, checkKeys, SUBSCRIPTION_OPTIONS, type Supervisor } from '@tailrace/core/internal';
import { Observable } from 'rxjs';
import { awaitObservable } from './await-observable.js';
import { refuseParking } from './no-parking.js';

export interface ObserveOptions<T = Document[string]>
  extends Omit<SubscriptionOptions, 'id' | 'durable' | 'partitions' | 'keyBy'>, BarrierOptions, SchemaOption<T> {
  /** Names it in the status and in logs. */
  readonly id?: string;
  /** For one check of an asynchronous `schema`. */
  readonly timeout?: Duration;
}

const OPTIONS = [
  ...SUBSCRIPTION_OPTIONS.filter((name) => !['durable', 'partitions', 'keyBy'].includes(name)),
  ...BARRIER_OPTIONS,
  'schema',
  'timeout',
];
const LONGEST_NAME = 150;

/** Each subscriber gets a stream of its own, which ends when it unsubscribes. */
export function observe(supervisor: Supervisor, options: ObserveOptions): Observable<Change> {
  return new Observable((subscriber) => {
    checkKeys('observe', options, OPTIONS);
    refuseParking('observe', options);
    const id = `${String(options.id ?? 'observe').slice(0, LONGEST_NAME)}#${randomUUID().slice(0, 8)}`;
    const own = { ...options, id, durable: false, handler: (change: Change) => subscriber.next(change) };
    const unsubscribed = new AbortScope();
    supervisor
      .subscribe(own, deliveryOf(own, awaitObservable), { handlesFailure: true, until: unsubscribed.signal })
      .then((handle) => handle.closed)
      .then(
        (error) => (error ? subscriber.error(error) : subscriber.complete()),
        (error: unknown) => subscriber.error(error),
      );
    return () => unsubscribed.abort();
  });
}
