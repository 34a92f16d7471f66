import { Parking, type ChangeReader } from '@tailrace/core';
import type { Deliver, DeliveryTools } from '@tailrace/core/internal';
import { intercepted } from './calls/intercepted.js';
import { deliveryPlanOf, type DeliveryPlan, type ToAwaitable } from './delivery-plan.js';
import { KeyedDelivery } from './keyed/keyed-delivery.js';
import { PlainDelivery } from './plain-delivery.js';
import type { SubscribeOptions } from './subscribe-options.js';

/**
 * Checks the delivery options, and returns what carries them out for each reader. With `toAwaitable`, another model
 * says how to wait for what its handlers return.
 */
export function deliveryOf(options: SubscribeOptions, toAwaitable?: ToAwaitable): Deliver {
  const plan = deliveryPlanOf(options, toAwaitable);
  const deliver = async (reader: ChangeReader, tools: DeliveryTools) => {
    // Letters that an earlier deployment has parked hold their keys back, whatever `onFailure` is now.
    const Delivery = isPlain(plan) && !reader.capability(Parking)?.size ? PlainDelivery : KeyedDelivery;
    const handler = intercepted(plan.handler, plan.id, tools.interceptors);
    const batchHandler = intercepted(plan.batchHandler, plan.id, tools.interceptors);
    return new Delivery({ ...plan, handler, batchHandler }, reader, tools).run();
  };
  const needs = { deadLetters: plan.onFailure === 'dead-letter', transactions: plan.transactional };
  return Object.assign(deliver, { needs });
}

function isPlain({ handler, concurrency, timeoutMs, validate, transactional, onFailure }: DeliveryPlan): boolean {
  const extras = timeoutMs !== undefined || validate !== undefined || transactional || onFailure === 'dead-letter';
  return handler !== undefined && concurrency === 1 && !extras;
}
