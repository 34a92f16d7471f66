import { TailraceError, type WaitCause } from '@tailrace/core';
import { describeChange, onAbort, type DeliveryTools } from '@tailrace/core/internal';
import { Caller, type CallerReader } from './caller.js';
import type { BarrierPlan } from './delivery-plan.js';
import type { HeldChange } from './held-change.js';
import { failureWithoutCall, handlerFailed, type DeliveryFailure } from './retry.js';
import type { Validate } from './schema.js';

/** `undefined` if the document fits, and `cancelled` if the reader began to drain before the schema answered. */
export type SchemaOutcome = DeliveryFailure | 'cancelled' | undefined;

export interface SchemaPlan extends BarrierPlan {
  readonly validate: Validate;
  readonly timeoutMs: number | undefined;
}

interface Attempt {
  readonly change: HeldChange;
  isOver: boolean;
}

/**
 * Runs a schema, for any model. A timeout says nothing about the document, so the check is then retried like a handler.
 */
export class SchemaCheck {
  readonly #plan: SchemaPlan;
  readonly #draining: AbortSignal;
  readonly #caller: Caller;

  constructor(plan: SchemaPlan, reader: CallerReader, tools: DeliveryTools) {
    this.#plan = plan;
    this.#draining = reader.draining;
    const notify: DeliveryTools['notify'] = (notice) => {
      // `Caller` takes a check that a drain has cancelled for a success, so its `recovered` notice must be dropped.
      if (notice.type === 'retrying') tools.notify({ ...notice, schema: true });
      else if (!reader.draining.aborted) tools.notify(notice);
    };
    this.#caller = new Caller(reader, plan.retry, { ...tools, notify });
  }

  /** If the schema answers synchronously, so does this, and it reports no wait. */
  check(
    change: HeldChange,
    reportWait: (cause: WaitCause) => void,
    maxAttempts = Infinity,
  ): SchemaOutcome | Promise<SchemaOutcome> {
    const first = this.#attempt(change);
    if (!(first instanceof Promise)) return first;
    // `Caller` may wait for the lease before it awaits this promise, and a rejection must not go unhandled meanwhile.
    first.catch(() => {});
    const options = {
      change,
      maxAttempts,
      reportWait: (cause: WaitCause) => reportWait(cause === 'handler' ? 'schema' : cause),
    };
    let checked: SchemaOutcome;
    const called = this.#caller.call(
      async (_, { attempt }) => void (checked = await (attempt === 1 ? first : this.#attempt(change))),
      undefined,
      options,
    );
    return Promise.resolve(called).then((outcome) => {
      if (typeof outcome === 'string') return outcome === 'done' ? checked : outcome;
      const { id, onFailure } = this.#plan;
      return {
        error: handlerFailed(`the schema for ${describeChange(change)}`, id, outcome, onFailure),
        stored: outcome,
      };
    });
  }

  #attempt(change: HeldChange): SchemaOutcome | Promise<SchemaOutcome> {
    const attempt = { change, isOver: false };
    const answer = this.#plan.validate(change.forCall(), attempt);
    return answer instanceof Promise ? this.#await(answer, attempt) : outcomeOf(answer, change);
  }

  /** After a timeout nothing waits for the answer. Unlike the calls of a handler, checks may overlap. */
  #await(answer: Promise<TailraceError | undefined>, attempt: Attempt): Promise<SchemaOutcome> {
    const { timeoutMs } = this.#plan;
    let timer: NodeJS.Timeout | undefined;
    let unregister: () => void;
    return new Promise<SchemaOutcome>((resolve, reject) => {
      unregister = onAbort(this.#draining, () => resolve('cancelled'));
      if (timeoutMs !== undefined) timer = setTimeout(() => reject(timedOut(timeoutMs)), timeoutMs);
      answer.then((error) => attempt.isOver || resolve(outcomeOf(error, attempt.change)), reject);
    }).finally(() => {
      attempt.isOver = true;
      clearTimeout(timer);
      unregister();
    });
  }
}

function outcomeOf(error: TailraceError | undefined, change: HeldChange): DeliveryFailure | undefined {
  if (error) return failureWithoutCall(error);
  change.keepOutput();
  return undefined;
}

function timedOut(timeoutMs: number): TailraceError {
  const message = `The schema took more than ${timeoutMs} ms. Raise timeout, or speed the schema up.`;
  return new TailraceError('HANDLER_TIMEOUT', message);
}
