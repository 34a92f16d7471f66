import { Parking, type ChangeReader } from '@tailrace/core';
import type { Deliver, DeliveryTools } from '@tailrace/core/internal';
import { withInterceptors } from './caller.js';
import { deliveryPlanOf, type DeliveryPlan, type ToAwaitable } from './delivery-plan.js';
import { KeyedDelivery } from './keyed/keyed-delivery.js';
import { PlainDelivery } from './plain-delivery.js';
import { withoutSkippedRows } from './skip-rows.js';
import type { SubscribeOptions } from './subscribe-options.js';
import { WholeDelivery } from './whole/whole-delivery.js';

/**
 * Checks the delivery options, and returns the function that delivers one reader's changes. Another model passes
 * `toAwaitable` to say how to wait for what its handlers return.
 */
export function deliveryOf(options: SubscribeOptions, toAwaitable?: ToAwaitable): Deliver {
  const plan = deliveryPlanOf(options, toAwaitable);
  const deliver = async (reader: ChangeReader, tools: DeliveryTools) => {
    // Dead letters from an earlier deployment block their keys whatever `onFailure` is now, so they need keyed
    // delivery.
    const isKeyed = !isPlain(plan) || reader.capability(Parking)?.size;
    const Delivery = plan.wholeTransactions ? WholeDelivery : isKeyed ? KeyedDelivery : PlainDelivery;
    const handler = withInterceptors(plan.handler, plan.id, tools.interceptors);
    const batchHandler = withInterceptors(plan.batchHandler, plan.id, tools.interceptors);
    const filtered = plan.skipRow ? withoutSkippedRows(reader, plan.skipRow, plan.id) : reader;
    return new Delivery({ ...plan, handler, batchHandler }, filtered, tools).run();
  };
  const needs = {
    deadLetters: plan.onFailure === 'dead-letter',
    transactions: plan.transactional,
    ...(plan.wholeTransactions && { wholeTransactions: true }),
  };
  return Object.assign(deliver, { needs });
}

function isPlain({ handler, concurrency, timeoutMs, validate, transactional, onFailure }: DeliveryPlan): boolean {
  const extras = timeoutMs !== undefined || validate !== undefined || transactional || onFailure === 'dead-letter';
  return handler !== undefined && concurrency === 1 && !extras;
}
