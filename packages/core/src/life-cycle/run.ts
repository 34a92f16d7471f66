import { AbortScope } from '../async/abort.js';
import { messageOf } from '../errors/describe.js';
import { isTailraceError, TailraceError } from '../errors/tailrace-error.js';

/** One call of `Feed.run`, with the two signals that end it. */
export class Run {
  /** Resolves with the fatal error, if there was one. */
  readonly ended: Promise<TailraceError | undefined>;
  readonly #draining = new AbortScope();
  readonly #deadline = new AbortScope();
  #wasDrained = false;

  constructor(body: (signals: { draining: AbortSignal; signal: AbortSignal }) => Promise<void>) {
    this.ended = Promise.resolve()
      .then(() => body({ draining: this.#draining.signal, signal: this.#deadline.signal }))
      .then(() => undefined, asFatal)
      .finally(() => {
        this.#draining.abort();
        this.#deadline.abort();
      });
  }

  /** `false` for a run that ended by itself. */
  get wasDrained(): boolean {
    return this.#wasDrained;
  }

  drain(timeoutMs: number): void {
    this.#wasDrained = true;
    this.#draining.abort();
    this.#deadline.abortAfter(timeoutMs);
  }
}

export function asFatal(cause: unknown): TailraceError {
  if (isTailraceError(cause)) return cause;
  const message = `A layer of the feed threw: ${messageOf(cause)}. If it is one of Tailrace's own, report it as a bug.`;
  return new TailraceError('UNEXPECTED', message, { cause });
}
