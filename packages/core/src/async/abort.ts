import { setMaxListeners } from 'node:events';
import { setUnblockedTimeout } from './timers.js';

/**
 * Calls `listener` on abort, and returns the function that unregisters it. If the signal is aborted already, the call
 * is made at once, whereas Node's `addAbortListener` would defer it.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return () => signal?.removeEventListener('abort', listener);
}

/**
 * An abort controller that is aborted with any of its parents, and that can have deadlines. Aborting it removes its
 * listeners and timers, which `AbortSignal.any` never does on Node 20. So abort every scope in the end, as `using` does.
 */
export class AbortScope implements Disposable {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;

  constructor(...parents: (AbortSignal | undefined)[]) {
    setMaxListeners(0, this.signal);
    for (const parent of parents) {
      const unregister = onAbort(parent, () => this.abort(parent?.reason));
      onAbort(this.signal, unregister);
    }
  }

  abort(reason?: unknown): void {
    this.#controller.abort(reason);
  }

  /** If a scope has several deadlines, the earliest one aborts it. */
  abortAfter(ms: number, reason?: () => unknown): this {
    const timer = setTimeout(() => this.abort(reason?.()), ms);
    onAbort(this.signal, () => clearTimeout(timer));
    return this;
  }

  /** As `abortAfter`, but time does not count while the event loop is blocked. Use it to wait for a server's reply. */
  abortAfterUnblocked(ms: number, reason: () => unknown): this {
    const cancel = setUnblockedTimeout(ms, () => this.abort(reason()));
    onAbort(this.signal, cancel);
    return this;
  }

  [Symbol.dispose](): void {
    this.abort();
  }
}
