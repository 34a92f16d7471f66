import { isGeneratorFunction } from 'node:util/types';
import { TailraceError, type Change, type Duration } from '@tailrace/core';
import {
  checkChoice,
  checkCount,
  checkFunction,
  checkKeys,
  invalidOption,
  parseDuration,
  quote,
  SUBSCRIPTION_OPTIONS,
} from '@tailrace/core/internal';
import type { BatchLimits } from './batches.js';
import type { Code } from './calls/code.js';
import { retryPolicyOf, type RetryPolicy } from './calls/retry.js';
import { keepsPath } from './keyed/keeps-path.js';
import { validatorOf, type Validate } from './schema.js';
import type { BarrierOptions, SubscribeOptions } from './subscribe-options.js';

export const BARRIER_OPTIONS = ['retry', 'onFailure', 'onGap', 'onSnapshot'] satisfies (keyof BarrierOptions)[];
const DELIVERY_OPTIONS = [
  'handler',
  'batchHandler',
  'batch',
  'concurrency',
  'timeout',
  'deadLetters',
  'schema',
  'transactional',
];
const MOST_CONCURRENCY = 10_000;

/** The options, checked and with their defaults. */
export interface BarrierPlan extends Pick<BarrierOptions, 'onGap' | 'onSnapshot'> {
  readonly id: string;
  readonly retry: RetryPolicy;
  readonly onFailure: 'fail' | 'skip' | 'dead-letter';
}

export interface DeliveryPlan extends BarrierPlan {
  /** Exactly one of the two is set. */
  readonly handler: Code<Change> | undefined;
  readonly batchHandler: Code<Change[]> | undefined;
  readonly batch: BatchLimits;
  /** No change passes one that is failing. */
  readonly ordered: boolean;
  /** No change passes another for any reason. A transaction's position stands for all before it. */
  readonly sequential: boolean;
  readonly concurrency: number;
  readonly keyBy: string | undefined;
  readonly timeoutMs: number | undefined;
  readonly mostLetters: number;
  readonly transactional: boolean;
  readonly validate: Validate | undefined;
}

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
  checkKeys('subscribe', options, [...SUBSCRIPTION_OPTIONS, ...BARRIER_OPTIONS, ...DELIVERY_OPTIONS]);
  const { batch = {}, deadLetters = {} } = options;
  checkKeys('batch', batch, ['size', 'wait', 'ordered']);
  checkKeys('deadLetters', deadLetters, ['max']);
  const handler = codeOf('handler', options.handler, toAwaitable);
  const concurrency = checkCount('concurrency', options.concurrency ?? 1);
  const transactional = checkChoice('transactional', options.transactional ?? false, [true, false]);
  const ordered = checkChoice('batch.ordered', batch.ordered ?? false, [true, false]);
  const plan: DeliveryPlan = {
    ...barrierPlanOf({ ...options, onFailure: undefined }, toAwaitable),
    onFailure: checkChoice('onFailure', options.onFailure ?? 'fail', ['fail', 'skip', 'dead-letter']),
    handler,
    batchHandler: codeOf('batchHandler', options.batchHandler, toAwaitable),
    batch: { size: checkCount('batch.size', batch.size ?? 500), waitMs: parseDuration('batch.wait', batch.wait ?? 0) },
    ordered: ordered || transactional || (handler !== undefined && concurrency === 1),
    sequential: ordered || transactional,
    concurrency,
    keyBy: options.keyBy,
    timeoutMs: timeoutOf(options.timeout),
    mostLetters: checkCount('deadLetters.max', deadLetters.max ?? 10_000),
    transactional,
    validate: validatorOf(options.schema, options.id),
  };
  if (concurrency > MOST_CONCURRENCY) throw invalidOption('concurrency', `at most ${MOST_CONCURRENCY}`, concurrency);
  const conflict = conflictIn(plan, options);
  if (conflict) throw new TailraceError('INVALID_OPTIONS', conflict);
  return plan;
}

export function timeoutOf(timeout: Duration | undefined): number | undefined {
  const ms = timeout === undefined ? undefined : parseDuration('timeout', timeout);
  if (ms === 0) throw invalidOption('timeout', 'above zero, or left out for none', timeout);
  return ms;
}

/** What is wrong with options that are each right by themselves. */
function conflictIn(plan: DeliveryPlan, { durable, filter }: SubscribeOptions): string | undefined {
  const { onFailure, retry, transactional, concurrency, keyBy } = plan;
  const parks = onFailure === 'dead-letter';
  if (!plan.handler === !plan.batchHandler) return 'subscribe needs exactly one of handler and batchHandler.';
  if (onFailure !== 'fail' && retry.attempts === Infinity && !retry.when && !plan.validate) {
    return `onFailure: '${onFailure}' would never apply, because retries are endless. Set retry.attempts or retry.when.`;
  }
  if (plan.ordered && concurrency > 1) {
    const option = transactional ? 'transactional' : 'batch.ordered';
    return `${option}: true needs concurrency: 1. To work side by side, use partitions.`;
  }
  if (durable === false && (transactional || parks)) {
    return `${parks ? "onFailure: 'dead-letter'" : 'transactional: true'} needs the store. Leave out durable: false.`;
  }
  if ((parks || concurrency > 1) && typeof keyBy === 'string' && !keepsPath(filter?.project, keyBy)) {
    return `filter.project leaves out ${quote(keyBy)}, so changes could not be told apart by keyBy. Keep that field.`;
  }
  return undefined;
}

function codeOf<A>(name: string, code: Code<A> | undefined, toAwaitable: ToAwaitable | undefined): typeof code {
  if (isGeneratorFunction(checkFunction(name, code))) {
    throw new TailraceError('INVALID_OPTIONS', `${name} is a generator, which would never run. Use an async function.`);
  }
  return code && toAwaitable ? (argument, context) => toAwaitable(code(argument, context), context.signal) : code;
}
