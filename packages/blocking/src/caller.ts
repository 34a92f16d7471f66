import { backoffDelay, messageOf, refOf, sleep, TailraceError } from '@tailrace/core';
import type { ChangeReader, ChangeRef, DeliveryTools, Notify, WaitCause, Work } from '@tailrace/core';
import type { RetryPolicy } from './retry.js';
import type { HandlerContext } from './subscribe-options.js';

/** `cancelled`: the reader drained between attempts, and the work is left for the next run. */
export type Outcome = 'done' | 'cancelled' | Failure;

export interface Failure {
  readonly error: unknown;
  readonly attempts: number;
}

export type Code<A> = (argument: A, context: HandlerContext) => unknown;

const OBSERVABLE = (Symbol as { observable?: symbol }).observable ?? '@@observable';

/** Thrown past the retries, which could not help. */
class Misuse {
  constructor(readonly error: TailraceError) {}
}

/** Calls the user's code until it succeeds or its retries end. */
export class Caller {
  readonly #reader: ChangeReader;
  readonly #retry: RetryPolicy;
  readonly #work: Work;
  readonly #notify: Notify;
  readonly #firstContext: HandlerContext;

  constructor(reader: ChangeReader, retry: RetryPolicy, { work, notify }: DeliveryTools) {
    this.#reader = reader;
    this.#retry = retry;
    this.#work = work;
    this.#notify = notify;
    const { signal, partition, fence, snapshotId } = reader;
    this.#firstContext = Object.freeze({ signal, attempt: 1, partition, fence, snapshotId });
  }

  /** Makes no promise for code that returns at once, as most handlers of a backlog do. */
  call<A>(code: Code<A>, argument: A, change: ChangeRef | undefined, count: number): Outcome | Promise<Outcome> {
    if (this.#reader.permit?.()) {
      return this.#permitted().then((permitted) =>
        permitted ? this.call(code, argument, change, count) : 'cancelled',
      );
    }
    const cause = change ? 'handler' : 'hook';
    this.#work.wait(cause, change, count);
    try {
      const result = this.#work.call(code, argument, this.#firstContext);
      if (!isThenable(result)) return finished(result);
      return Promise.resolve(result)
        .then(finished)
        .catch((error: unknown) => this.#retryAfter(error, code, argument, cause));
    } catch (error) {
      return this.#retryAfter(error, code, argument, cause);
    }
  }

  async #retryAfter<A>(firstError: unknown, code: Code<A>, argument: A, cause: WaitCause): Promise<Outcome> {
    const work = this.#work;
    const { change, inFlight } = work;
    const { draining, signal } = this.#reader;
    let error = firstError;
    for (let attempt = 1; ; attempt++) {
      if (error instanceof Misuse) throw error.error;
      if (signal.aborted) return 'cancelled';
      if (attempt >= this.#retry.attempts || !(await this.#isWorthRetrying(error))) return { error, attempts: attempt };
      if (draining.aborted) return 'cancelled';
      const delayMs = backoffDelay(attempt, this.#retry, Math.random());
      work.done(0);
      work.wait('retry', change, inFlight);
      this.#notify({ type: 'retrying', attempt, delayMs, error, change: change && refOf(change) });
      await sleep(delayMs, draining);
      if (draining.aborted || (this.#reader.permit?.() && !(await this.#permitted()))) return 'cancelled';

      work.wait(cause, change, inFlight);
      try {
        finished(await work.call(code, argument, { ...this.#firstContext, attempt: attempt + 1 }));
        this.#notify({ type: 'recovered', attempts: attempt + 1 });
        return 'done';
      } catch (next) {
        error = next;
      }
    }
  }

  async #permitted(): Promise<boolean> {
    const { permit, draining } = this.#reader;
    for (let wait; !draining.aborted && (wait = permit?.());) await wait;
    return !draining.aborted;
  }

  async #isWorthRetrying(error: unknown): Promise<boolean> {
    const { when } = this.#retry;
    try {
      return when === undefined || (await when(error));
    } catch (cause) {
      const message = `retry.when threw: ${messageOf(cause)}. It must answer for any error, such as: ${messageOf(error)}`;
      throw new TailraceError('HANDLER_FAILED', message, { cause });
    }
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}

function finished(result: unknown): 'done' {
  if (typeof result !== 'object' || result === null || !(OBSERVABLE in result)) return 'done';
  const message =
    'The handler returned an Observable, which this model would never run. Subscribe through reactiveModel from ' +
    '@tailrace/reactive, or return lastValueFrom(observable).';
  throw new Misuse(new TailraceError('INVALID_OPTIONS', message));
}
