import type { ChangeReader, Parked, Position, Transactions } from '@tailrace/core';
import { abortable } from '@tailrace/core/internal';
import { finished, type Code } from '../calls/code.js';
import { withTimeout } from '../calls/timeout.js';
import type { DeliveryPlan } from '../delivery-plan.js';
import type { HeldChange } from '../held-change.js';
import type { HandlerContext } from '../subscribe-options.js';

/** A transaction holds locks, and MongoDB ends one after a minute. */
export const LONGEST_TRANSACTION_MS = 1000;

/** The changes for one call of the handler, or for one transaction. */
export interface Load {
  readonly changes: readonly HeldChange[];
  /** Set if the changes are dead letters: the first, with the others. */
  readonly letter?: Parked;
  /** How many of the changes a success stands for. A transaction may end before the last. */
  handled: number;
}

export interface HandlingTerms extends Pick<ChangeReader, 'draining' | 'permit'> {
  readonly transactions: Transactions | undefined;
  /** A call has timed out, and is still running. */
  readonly onLate: (call: Promise<void>) => void;
}

/** The user's handler as one attempt at a load: within its timeout, and within its transaction. */
export function handlingOf(plan: DeliveryPlan, { transactions, draining, permit, onLate }: HandlingTerms): Code<Load> {
  const timed = <A>(code: Code<A> | undefined) =>
    code && plan.timeoutMs !== undefined ? withTimeout(code, plan.timeoutMs, onLate) : code;
  const [handler, batchHandler] = [timed(plan.handler), timed(plan.batchHandler)];
  // Each attempt gets its own array, in case the last one emptied or sorted it.
  const once: Code<Load> = ({ changes }, context) =>
    handler
      ? handler(changes[0]!.forCall(), context)
      : batchHandler!(
          changes.map((change) => change.forCall()),
          context,
        );
  if (!transactions) return once;

  async function inTransaction(load: Load, context: HandlerContext): Promise<Position | undefined> {
    const { changes, letter } = load;
    const endAt = performance.now() + LONGEST_TRANSACTION_MS;
    finished(await once(load, context));
    let handled = handler ? 1 : changes.length;
    while (handled < changes.length) {
      // The transaction removes all of its letters, so it cannot commit before the last.
      if (letter && permit?.()) throw new Error('The lease lapsed during the transaction');
      if (!letter && (performance.now() >= endAt || draining.aborted || permit?.())) break;
      finished(await handler!(changes[handled++]!.forCall(), context));
    }
    load.handled = handled;
    return letter ? undefined : changes[handled - 1]!.position;
  }

  return async (load, context) => {
    let calls: Promise<unknown> | undefined;
    try {
      await transactions.commit((transaction) => {
        const work = inTransaction(load, { ...context, transaction } as HandlerContext);
        calls = work.catch(() => {});
        return abortable(work, context.signal);
      }, load.letter);
    } finally {
      // The transaction is rolled back at the deadline, but the next run must still wait for the call.
      await calls;
    }
  };
}
