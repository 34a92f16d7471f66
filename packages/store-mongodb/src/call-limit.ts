/** Well beyond the time for which the server waits for a majority. */
const LONGEST_MS = 30_000;

/**
 * Ends one call that has no answer, which makes the driver close its socket. The caller has long since repeated the call,
 * but a silent socket would keep its place in the pool.
 */
export class CallLimit implements Disposable {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  readonly #timer: NodeJS.Timeout;

  constructor(ms = LONGEST_MS) {
    this.#timer = setTimeout(() => this.#controller.abort(noAnswer(ms)), ms).unref();
  }

  /** A part of the answer has come. */
  extend(): void {
    this.#timer.refresh();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }
}

/** Labelled as the driver labels a lost connection, so that it is not counted as a handler's failure. */
function noAnswer(ms: number): Error {
  const error = new Error(`MongoDB has not answered in ${ms / 1000} s`);
  return Object.assign(error, { errorLabels: ['RetryableWriteError'] });
}
