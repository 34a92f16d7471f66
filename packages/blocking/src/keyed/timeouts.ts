import { TailraceError } from '@tailrace/core';
import { onAbort, settled, type Wakeup } from '@tailrace/core/internal';
import { isThenable, lateCallsByError, type Callback } from '../caller.js';

/** Fails a call that takes too long, and aborts its signal. Nothing can stop the call, so it is passed to `onLate`. */
export function withTimeout<A>(
  handler: Callback<A>,
  timeoutMs: number,
  onLate: (call: Promise<void>) => void,
): Callback<A> {
  return (argument, context) => {
    const controller = new AbortController();
    const result = handler(argument, { ...context, signal: controller.signal });
    if (!isThenable(result)) return result;

    const pending = Promise.resolve(result);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        const message = `The call took more than ${timeoutMs} ms. Raise timeout, or speed the handler up.`;
        const error = new TailraceError('HANDLER_TIMEOUT', message);
        lateCallsByError.set(error, call);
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

/** The calls that have timed out and are still running. */
export class LateCalls {
  running = 0;
  /** The keys whose next call waits for a late call. */
  readonly blockedKeys = new Set<string>();
  readonly #changed: Wakeup;

  constructor(changed: Wakeup) {
    this.#changed = changed;
  }

  async track(call: Promise<void>): Promise<void> {
    this.running++;
    await call;
    this.running--;
    this.#changed.wake();
  }

  /** Lists the key as blocked until the call has settled. Resolves to `false` if `signal` was aborted first. */
  async blockKey(key: string, call: Promise<void>, signal: AbortSignal): Promise<boolean> {
    let hasSettled = false;
    this.blockedKeys.add(key);
    this.#changed.wake();
    await settled(
      call.then(() => (hasSettled = true)),
      signal,
    );
    if (hasSettled) this.blockedKeys.delete(key);
    return hasSettled;
  }
}
