import type { Change, Interceptor } from '@tailrace/core';
import type { Code } from './code.js';

/** The handler inside whichever interceptors there are at the time of each call. */
export function intercepted<A extends Change | Change[]>(
  code: Code<A> | undefined,
  id: string,
  interceptors: readonly Interceptor[],
): Code<A> | undefined {
  if (!code) return undefined;
  return (argument, context) => {
    if (interceptors.length === 0) return code(argument, context);
    const isBatch = Array.isArray(argument);
    const call = {
      id,
      partition: context.partition,
      attempt: context.attempt,
      changes: [argument].flat() as Change[],
      isBatch,
    };
    const proceed = () => code(argument, context);
    return interceptors.reduceRight((inner: () => unknown, interceptor) => () => interceptor(call, inner), proceed)();
  };
}
