import { onAbort } from '@tailrace/core/internal';
import { isObservable, type Observable } from 'rxjs';

/** Turns what a handler returned into something to await: an Observable is done when it completes. */
export function awaitObservable(result: unknown, signal: AbortSignal): unknown {
  if (isObservable(result)) return completion(result, signal);
  const promise = result as Partial<PromiseLike<unknown>> | undefined;
  return typeof promise?.then === 'function' ? promise.then((value) => awaitObservable(value, signal)) : undefined;
}

/** Returns `undefined` if the Observable completes synchronously. On abort it unsubscribes and rejects. */
function completion(observable: Observable<unknown>, signal: AbortSignal): Promise<void> | undefined {
  let end: { error?: unknown } | undefined;
  let onEnd: (() => void) | undefined;
  const finish = (how: { error?: unknown }) => {
    end ??= how;
    onEnd?.();
  };
  const subscription = observable.subscribe({ complete: () => finish({}), error: (error) => finish({ error }) });
  if (end && !('error' in end)) return undefined;

  return new Promise((resolve, reject) => {
    const unregister = onAbort(signal, () => finish({ error: signal.reason }));
    onEnd = () => {
      unregister();
      subscription.unsubscribe();
      if ('error' in end!) reject(end.error);
      else resolve();
    };
    if (end) onEnd();
  });
}
