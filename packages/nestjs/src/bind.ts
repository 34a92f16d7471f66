import type { HandlerContext, SubscribeOptions } from '@tailrace/starter';
import type { DecoratedMethod } from './discover.js';
import { completion, isObservable } from './observable.js';

type Call = (input: unknown, context: HandlerContext) => unknown;

/** The options for `subscribe`, with the method as the handler. */
export function bind({ instance, method, role, options }: DecoratedMethod): SubscribeOptions<unknown> {
  const bound: Record<string, unknown> = { ...options };
  // The method is looked up at each call, since tracing libraries and spies replace methods late.
  bound[role] = awaited((input, context) => (Reflect.get(instance, method) as Call).call(instance, input, context));
  for (const name of ['onGap', 'onSnapshot']) {
    const hook = bound[name];
    if (typeof hook === 'function') bound[name] = awaited(hook.bind(instance));
  }
  return bound as unknown as SubscribeOptions<unknown>;
}

/** An Observable does nothing until it is subscribed, so merely returning it would lose the change. */
function awaited(call: Call): Call {
  return async (input, context) => {
    const result = await call(input, context);
    if (isObservable(result)) await completion(result, context.signal);
  };
}
