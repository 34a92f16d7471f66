import { isGeneratorFunction } from 'node:util/types';
import { checkChoice, checkCount, checkFunction, checkKeys, parseDuration } from '@tailrace/core';
import { SUBSCRIPTION_OPTIONS, TailraceError, type Change } from '@tailrace/core';
import type { BatchLimits } from './batches.js';
import type { Code } from './caller.js';
import { retryPolicyOf, type RetryPolicy } from './retry.js';
import type { BarrierOptions, Handlers, SubscribeOptions } from './subscribe-options.js';

export const BARRIER_OPTIONS = ['retry', 'onFailure', 'onGap', 'onSnapshot'] satisfies (keyof BarrierOptions)[];

/** The options, checked and with their defaults. */
export interface BarrierPlan extends Pick<BarrierOptions, 'onGap' | 'onSnapshot'> {
  readonly id: string;
  readonly retry: RetryPolicy;
  readonly onFailure: 'fail' | 'skip';
}

export type DeliveryPlan = BarrierPlan & Handlers<Change> & { readonly batch: BatchLimits };

/** How another model waits for what its users' code returns. */
export type ToAwaitable = (result: unknown, signal: AbortSignal) => unknown;

export function barrierPlanOf(options: BarrierOptions & { id: string }, toAwaitable?: ToAwaitable): BarrierPlan {
  return {
    id: options.id,
    retry: retryPolicyOf(options.retry),
    onFailure: checkChoice('onFailure', options.onFailure ?? 'fail', ['fail', 'skip']),
    onGap: codeOf('onGap', options.onGap, toAwaitable),
    onSnapshot: codeOf('onSnapshot', options.onSnapshot, toAwaitable),
  };
}

export function deliveryPlanOf(options: SubscribeOptions, toAwaitable?: ToAwaitable): DeliveryPlan {
  checkKeys('subscribe', options, [...SUBSCRIPTION_OPTIONS, ...BARRIER_OPTIONS, 'handler', 'batchHandler', 'batch']);
  const { batch = {} } = options;
  checkKeys('batch', batch, ['size', 'wait']);
  const plan = barrierPlanOf(options as never, toAwaitable);
  if (plan.onFailure !== 'fail' && plan.retry.attempts === Infinity && !plan.retry.when) {
    const problem = `onFailure: '${plan.onFailure}' would never apply, because retries are endless.`;
    throw new TailraceError('INVALID_OPTIONS', `${problem} Set retry.attempts or retry.when.`);
  }
  return {
    ...plan,
    ...handlersOf(options, toAwaitable),
    batch: { size: checkCount('batch.size', batch.size ?? 500), waitMs: parseDuration('batch.wait', batch.wait ?? 0) },
  };
}

function handlersOf(options: SubscribeOptions, toAwaitable: ToAwaitable | undefined): Handlers<Change> {
  const handler = codeOf('handler', options.handler, toAwaitable);
  const batchHandler = codeOf('batchHandler', options.batchHandler, toAwaitable);
  if (handler && !batchHandler) return { handler };
  if (batchHandler && !handler) return { batchHandler };
  throw new TailraceError('INVALID_OPTIONS', 'subscribe needs exactly one of handler and batchHandler.');
}

function codeOf<A>(name: string, code: Code<A> | undefined, toAwaitable: ToAwaitable | undefined): typeof code {
  if (isGeneratorFunction(checkFunction(name, code))) {
    throw new TailraceError('INVALID_OPTIONS', `${name} is a generator, which would never run. Use an async function.`);
  }
  return code && toAwaitable ? (argument, context) => toAwaitable(code(argument, context), context.signal) : code;
}
