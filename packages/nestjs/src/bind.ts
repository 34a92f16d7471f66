import type { HandlerContext, SubscribeOptions } from '@tailrace/starter';
import type { DecoratedMethod } from './discover.js';

type Call = (input: unknown, context: HandlerContext) => unknown;

/** The shape of an RxJS Observable, so that one from any copy of RxJS fits. */
interface Observable {
  readonly pipe: unknown;
  subscribe(observer: { error(error: unknown): void; complete(): void }): { unsubscribe(): void };
}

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

function isObservable(value: unknown): value is Observable {
  const candidate = value as Partial<Observable> | null | undefined;
  return typeof candidate?.subscribe === 'function' && typeof candidate.pipe === 'function';
}

async function completion(observable: Observable, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  let release = () => {};
  try {
    await new Promise<void>((complete, error) => {
      const subscription = observable.subscribe({ complete, error });
      const abort = () => error(signal.reason);
      signal.addEventListener('abort', abort);
      release = () => {
        signal.removeEventListener('abort', abort);
        subscription.unsubscribe();
      };
    });
  } finally {
    release();
  }
}
