import { TailraceError } from '@tailrace/core';
import type { ChangeReader, ChangeRef, HandlerFailure, Notify, WaitCause } from '@tailrace/core';
import { abortable, backoffDelay, messageOf, refOf, settled, sleep } from '@tailrace/core/internal';
import type { Call, DeliveryTools, Work } from '@tailrace/core/internal';
import type { HandlerContext } from '../subscribe-options.js';
import { finished, isThenable, Misuse, type Code } from './code.js';
import { isLastAttempt, type RetryPolicy } from './retry.js';
import { lateCallOf } from './timeout.js';

/** `cancelled`: the reader drained between attempts, and the work is left for the next run. */
export type Outcome = 'done' | 'cancelled' | HandlerFailure;

/** What a call is for. */
export interface Subject {
  /** None for a hook. */
  readonly change: ChangeRef | undefined;
  /** Ends the retries sooner than the policy does. */
  readonly mostAttempts?: number;
  /** Whether to end them at `mostAttempts` even if the store is to blame, because a smaller call can follow. */
  readonly divisible?: boolean;
  show(cause: WaitCause): void;
  /** Wraps the wait after that many failures. */
  rest?(failures: number, wait: Promise<void>): Promise<void>;
}

export type CallerTerms = Pick<
  ChangeReader,
  'draining' | 'signal' | 'partition' | 'fence' | 'snapshotId' | 'permit'
> & {
  /** Such a failure is repeated, and is not held against the change. */
  readonly isTransient?: ((error: unknown) => boolean) | undefined;
};

/** Calls the user's code until it succeeds or its retries end. */
export class Caller {
  readonly #terms: CallerTerms;
  readonly #retry: RetryPolicy;
  readonly #work: Work;
  readonly #notify: Notify;
  readonly #firstContext: HandlerContext;

  constructor(terms: CallerTerms, retry: RetryPolicy, { work, notify }: DeliveryTools) {
    this.#terms = terms;
    this.#retry = retry;
    this.#work = work;
    this.#notify = notify;
    const { signal, fence, snapshotId } = terms;
    const partition = Object.freeze({ ...terms.partition });
    this.#firstContext = Object.freeze({ signal, attempt: 1, partition, fence, snapshotId, transaction: undefined });
  }

  /** Makes no promise for code that returns at once, as most handlers of a backlog do. */
  call<A>(code: Code<A>, argument: A, subject: Subject): Outcome | Promise<Outcome> {
    if (this.#terms.permit?.()) {
      return this.#permitted().then((permitted) => (permitted ? this.call(code, argument, subject) : 'cancelled'));
    }
    try {
      const result = this.#attempt(code, argument, subject, this.#firstContext);
      return result === 'done'
        ? result
        : result.catch((error: unknown) => this.#retryAfter(error, code, argument, subject));
    } catch (error) {
      return this.#retryAfter(error, code, argument, subject);
    }
  }

  #attempt<A>(code: Code<A>, argument: A, subject: Subject, context: HandlerContext): 'done' | Promise<'done'> {
    subject.show(subject.change ? 'handler' : 'hook');
    const call: Call = { work: this.#work };
    let result: unknown;
    let isPending = false;
    try {
      result = this.#work.run(call, code, argument, context);
      isPending = isThenable(result);
    } finally {
      if (!isPending) call.work = undefined;
    }
    if (!isPending) return finished(result);
    return Promise.resolve(result).then(
      (value) => {
        call.work = undefined;
        return finished(value);
      },
      (error: unknown) => {
        void Promise.resolve(lateCallOf(error)).then(() => (call.work = undefined));
        throw error;
      },
    );
  }

  async #retryAfter<A>(firstError: unknown, code: Code<A>, argument: A, subject: Subject): Promise<Outcome> {
    const { draining, signal, permit } = this.#terms;
    const ref = () => subject.change && refOf(subject.change);
    let error = firstError;
    for (let attempt = 1, attempts = 0; ; attempt++) {
      const misuse = Misuse.errorOf(error);
      if (misuse) throw misuse;
      if (signal.aborted) return 'cancelled';
      const transient = this.#isTransient(error);
      if (!transient) attempts++;
      const isLast = isLastAttempt(this.#retry, subject, { calls: attempt, failures: attempts, transient });
      if (isLast || (!transient && !(await this.#isWorthRetrying(error, subject)))) return { error, attempts };
      if (draining.aborted) return 'cancelled';

      const delayMs = backoffDelay(attempt, this.#retry, Math.random());
      subject.show('retry');
      this.#notify({ type: 'retrying', attempt, delayMs, error, change: ref(), ...(transient && { transient }) });
      const wait = this.#wait(delayMs, lateCallOf(error), subject);
      await (subject.rest?.(attempt, wait) ?? wait);
      if (draining.aborted || (permit?.() && !(await this.#permitted()))) return 'cancelled';

      try {
        await this.#attempt(code, argument, subject, { ...this.#firstContext, attempt: attempt + 1 });
        this.#notify({ type: 'recovered', attempts: attempt + 1, change: ref() });
        return 'done';
      } catch (next) {
        error = next;
      }
    }
  }

  async #wait(delayMs: number, lateCall: Promise<void> | undefined, subject: Subject): Promise<void> {
    await sleep(delayMs, this.#terms.draining);
    if (!lateCall) return;
    subject.show('timed-out');
    await settled(lateCall, this.#terms.draining);
  }

  async #permitted(): Promise<boolean> {
    const { permit, draining } = this.#terms;
    for (let wait; !draining.aborted && (wait = permit?.());) await wait;
    return !draining.aborted;
  }

  #isTransient(error: unknown): boolean {
    try {
      return this.#terms.isTransient?.(error) === true;
    } catch {
      // A value that throws when it is read comes from the handler, and not from the store.
      return false;
    }
  }

  /** A drain does not wait for the answer, and the work is then left for the next run. */
  async #isWorthRetrying(error: unknown, subject: Subject): Promise<boolean> {
    const { when } = this.#retry;
    const { draining } = this.#terms;
    try {
      const answer = when === undefined || when(error);
      if (!isThenable(answer)) return answer;
      subject.show('retry-when');
      return await abortable(answer, draining);
    } catch (cause) {
      if (draining.aborted && cause === draining.reason) return true;
      const message = `retry.when threw: ${messageOf(cause)}. It must answer for any error, such as: ${messageOf(error)}`;
      throw new TailraceError('HANDLER_FAILED', message, { cause });
    }
  }
}
