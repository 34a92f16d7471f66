import { TailraceError, type Position } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { dateOf } from '../position/position.js';
import { historyLost } from './failure.js';

/**
 * Lost history that Tailrace has detected and the server does not report. It has the code of the server's own error, so
 * it is classified alike. Its message is a clause that `historyLost` puts in a sentence.
 */
export class HistoryGone extends Error {
  readonly code = 286;
  readonly errorLabels = [];
}

/** Makes the `HISTORY_LOST` error, from the server's error or from an `UnreportedHistoryLoss`. */
export function historyLostBy(cause: unknown, id: string, position: Position): TailraceError {
  if (!(cause instanceof HistoryGone)) return historyLost(id, position, cause);
  return new TailraceError(
    'HISTORY_LOST',
    `${quote(id)} needs the changes since ${dateOf(position).toISOString()}, and ${cause.message}. Rebuild with ` +
      "onHistoryLost: 'snapshot', or accept the gap with onHistoryLost: 'skip' or admin(id).reset({ to: 'now' }).",
    { cause },
  );
}
