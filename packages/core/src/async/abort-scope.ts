import { setMaxListeners } from 'node:events';
import { onAbort } from './abort.js';

/**
 * An abort controller that follows its parents and can have deadlines. Aborting it lets go of both, which
 * `AbortSignal.any` does not do on Node 20. So every scope is aborted in the end, usually by `using`.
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

  /** Of several deadlines, the earliest holds. */
  abortAfter(ms: number, reason?: () => unknown): this {
    const timer = setTimeout(() => this.abort(reason?.()), ms);
    onAbort(this.signal, () => clearTimeout(timer));
    return this;
  }

  [Symbol.dispose](): void {
    this.abort();
  }
}
