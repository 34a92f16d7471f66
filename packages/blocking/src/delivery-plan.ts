import { isGeneratorFunction } from 'node:util/types';
import { checkChoice, checkCount, checkFunction, checkKeys, parseDuration } from '@tailrace/core';
import { SUBSCRIPTION_OPTIONS, TailraceError, type Change } from '@tailrace/core';
import type { BatchLimits } from './batches.js';
import type { Code } from './caller.js';
import { retryPolicyOf, type RetryPolicy } from './retry.js';
import type { DeliveryOptions, Handlers, SubscribeOptions } from './subscribe-options.js';

const DELIVERY_OPTIONS = ['handler', 'batchHandler', 'batch', 'retry', 'onFailure', 'onGap'];

/** The delivery options, checked and with their defaults. */
export type DeliveryPlan = Handlers<Change> & {
  readonly id: string;
  readonly batch: BatchLimits;
  readonly retry: RetryPolicy;
  readonly onFailure: 'fail' | 'skip';
  readonly onGap: DeliveryOptions['onGap'];
};

export type ToAwaitable = (result: unknown, signal: AbortSignal) => unknown;

export function deliveryPlanOf(options: SubscribeOptions, toAwaitable?: ToAwaitable): DeliveryPlan {
  checkKeys('subscribe', options, [...SUBSCRIPTION_OPTIONS, ...DELIVERY_OPTIONS]);
  const { id, batch = {} } = options;
  checkKeys('batch', batch, ['size', 'wait']);
  const retry = retryPolicyOf(options.retry);
  const onFailure = checkChoice('onFailure', options.onFailure ?? 'fail', ['fail', 'skip']);
  if (onFailure !== 'fail' && retry.attempts === Infinity && !retry.when) {
    const message = `onFailure: '${onFailure}' would never apply, because retries are endless. Set retry.attempts or retry.when.`;
    throw new TailraceError('INVALID_OPTIONS', message);
  }
  return {
    ...handlersOf(options, toAwaitable),
    id,
    batch: { size: checkCount('batch.size', batch.size ?? 500), waitMs: parseDuration('batch.wait', batch.wait ?? 0) },
    retry,
    onFailure,
    onGap: codeOf('onGap', options.onGap, toAwaitable),
  };
}

function codeOf<A>(name: string, code: Code<A> | undefined, toAwaitable: ToAwaitable | undefined): typeof code {
  if (isGeneratorFunction(checkFunction(name, code))) {
    throw new TailraceError('INVALID_OPTIONS', `${name} is a generator, which would never run. Use an async function.`);
  }
  return code && toAwaitable ? (argument, context) => toAwaitable(code(argument, context), context.signal) : code;
}

function handlersOf(options: SubscribeOptions, toAwaitable: ToAwaitable | undefined): Handlers<Change> {
  const handler = codeOf('handler', options.handler, toAwaitable);
  const batchHandler = codeOf('batchHandler', options.batchHandler, toAwaitable);
  if (handler && !batchHandler) return { handler };
  if (batchHandler && !handler) return { batchHandler };
  throw new TailraceError('INVALID_OPTIONS', 'subscribe needs exactly one of handler and batchHandler.');
}
