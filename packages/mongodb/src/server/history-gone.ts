import { TailraceError, type Position } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { dateOf } from '../position/position.js';
import { historyLost } from './failure.js';

/** Lost history that the server does not report, in the shape of its error. The message is half a sentence. */
export class HistoryGone extends Error {
  readonly code = 286;
  readonly errorLabels = [];
}

/** `HISTORY_LOST`, for the server's error or for a loss that it does not report. */
export function historyLostBy(cause: unknown, id: string, position: Position): TailraceError {
  if (!(cause instanceof HistoryGone)) return historyLost(id, position, cause);
  return new TailraceError(
    'HISTORY_LOST',
    `${quote(id)} needs the changes since ${dateOf(position).toISOString()}, and ${cause.message}. Rebuild with ` +
      "onHistoryLost: 'snapshot', or accept the gap with onHistoryLost: 'skip' or admin(id).reset({ to: 'now' }).",
    { cause },
  );
}
