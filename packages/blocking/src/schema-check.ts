import { TailraceError, type HandlerFailure, type WaitCause } from '@tailrace/core';
import { describeChange, onAbort, type DeliveryTools } from '@tailrace/core/internal';
import { Caller, type CallerTerms } from './calls/caller.js';
import type { BarrierPlan } from './delivery-plan.js';
import { handlerFailed } from './handler-failed.js';
import type { HeldChange } from './held-change.js';
import type { Validate } from './schema.js';

/** Why the handler must not get a change. `error` is for `onFailure`, and `setback` for a dead letter. */
export interface Defect {
  readonly error: TailraceError;
  readonly setback: HandlerFailure;
}

/** `cancelled`: the reader has drained before the schema answered. */
export type SchemaVerdict = Defect | 'cancelled' | undefined;

export interface SchemaPlan extends BarrierPlan {
  readonly validate: Validate;
  readonly timeoutMs: number | undefined;
}

interface Attempt {
  readonly change: HeldChange;
  isOver: boolean;
}

export function defectOf(error: TailraceError): Defect {
  return { error, setback: { error, attempts: 0 } };
}

/** Runs a schema, for any model. A timeout says nothing about the document, so it is retried as a handler's is. */
export class SchemaCheck {
  readonly #plan: SchemaPlan;
  readonly #draining: AbortSignal;
  readonly #caller: Caller;

  constructor(plan: SchemaPlan, terms: CallerTerms, tools: DeliveryTools) {
    this.#plan = plan;
    this.#draining = terms.draining;
    const notify: DeliveryTools['notify'] = (notice) => {
      // A check that a drain has ended looks like a success to the caller.
      if (notice.type === 'retrying') tools.notify({ ...notice, schema: true });
      else if (!terms.draining.aborted) tools.notify(notice);
    };
    this.#caller = new Caller(terms, plan.retry, { ...tools, notify });
  }

  /** Makes no promise, and shows no wait, for a schema that answers at once. */
  check(
    change: HeldChange,
    show: (cause: WaitCause) => void,
    mostAttempts = Infinity,
  ): SchemaVerdict | Promise<SchemaVerdict> {
    const first = this.#attempt(change);
    if (!(first instanceof Promise)) return first;
    // The caller may have to wait for its lease before it takes the promise.
    first.catch(() => {});
    const subject = { change, mostAttempts, show: (cause: WaitCause) => show(cause === 'handler' ? 'schema' : cause) };
    let verdict: SchemaVerdict;
    const called = this.#caller.call(
      async (_, { attempt }) => void (verdict = await (attempt === 1 ? first : this.#attempt(change))),
      undefined,
      subject,
    );
    return Promise.resolve(called).then((outcome) => {
      if (typeof outcome === 'string') return outcome === 'done' ? verdict : outcome;
      const { id, onFailure } = this.#plan;
      return {
        error: handlerFailed(`the schema for ${describeChange(change)}`, id, outcome, onFailure),
        setback: outcome,
      };
    });
  }

  #attempt(change: HeldChange): SchemaVerdict | Promise<SchemaVerdict> {
    const attempt = { change, isOver: false };
    const answer = this.#plan.validate(change.forCall(), attempt);
    return answer instanceof Promise ? this.#await(answer, attempt) : verdictOf(answer, change);
  }

  /** Nothing waits for a late answer, since a check has no order to keep. */
  #await(answer: Promise<TailraceError | undefined>, attempt: Attempt): Promise<SchemaVerdict> {
    const { timeoutMs } = this.#plan;
    let timer: NodeJS.Timeout | undefined;
    let unregister: () => void;
    return new Promise<SchemaVerdict>((resolve, reject) => {
      unregister = onAbort(this.#draining, () => resolve('cancelled'));
      if (timeoutMs !== undefined) timer = setTimeout(() => reject(timedOut(timeoutMs)), timeoutMs);
      answer.then((error) => attempt.isOver || resolve(verdictOf(error, attempt.change)), reject);
    }).finally(() => {
      attempt.isOver = true;
      clearTimeout(timer);
      unregister();
    });
  }
}

function verdictOf(error: TailraceError | undefined, change: HeldChange): Defect | undefined {
  if (error) return defectOf(error);
  change.keepOutput();
  return undefined;
}

function timedOut(timeoutMs: number): TailraceError {
  const message = `The schema took more than ${timeoutMs} ms. Raise timeout, or speed the schema up.`;
  return new TailraceError('HANDLER_TIMEOUT', message);
}
