import { TailraceError } from '@tailrace/core';
import { onAbort } from '@tailrace/core/internal';
import { isThenable, type Code } from './code.js';

const lateCalls = new WeakMap<object, Promise<void>>();

/** For the error of a timeout: resolves when the call has settled after all. */
export function lateCallOf(error: unknown): Promise<void> | undefined {
  return lateCalls.get(error as object);
}

/** Fails a call that takes too long, and aborts its signal. Nothing can stop the call, so `onLate` is told of it. */
export function withTimeout<A>(code: Code<A>, timeoutMs: number, onLate: (call: Promise<void>) => void): Code<A> {
  return (argument, context) => {
    const controller = new AbortController();
    const result = code(argument, { ...context, signal: controller.signal });
    if (!isThenable(result)) return result;

    const pending = Promise.resolve(result);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        const message = `The call took more than ${timeoutMs} ms. Raise timeout, or speed the handler up.`;
        const error = new TailraceError('HANDLER_TIMEOUT', message);
        lateCalls.set(error, call);
        onLate(call);
        reject(error);
        controller.abort(error);
      }, timeoutMs);
      const unregister = onAbort(context.signal, () => {
        clearTimeout(timer);
        controller.abort(context.signal.reason);
      });
      const call = pending.then(resolve, reject).then(() => {
        clearTimeout(timer);
        unregister();
      });
    });
  };
}
