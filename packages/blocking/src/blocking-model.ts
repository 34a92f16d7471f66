import type { Feed, Model, ModelOptions, Subscription } from '@tailrace/core';
import { modelOf, supervisorOf } from '@tailrace/core/internal';
import { deliveryOf } from './delivery.js';
import type { Subscribe, SubscribeOptions } from './subscribe-options.js';

export interface BlockingModel<Tx = unknown> extends Model {
  /** Resolves once the start position is safe. A change counts as handled when its handler returns or resolves. */
  readonly subscribe: Subscribe<Subscription, Tx>;
}

export function blockingModel<Tx = unknown>(feed: Feed<Tx>, options?: ModelOptions): BlockingModel<Tx> {
  const supervisor = supervisorOf(feed, options);
  const subscribe = async (options: SubscribeOptions) => supervisor.subscribe(options, deliveryOf(options));
  return { ...modelOf(feed, supervisor), subscribe: subscribe as Subscribe<Subscription, Tx> };
}
