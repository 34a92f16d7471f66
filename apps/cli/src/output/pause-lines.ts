import { quote } from '@tailrace/core/internal';
import type { SubscriptionSummary } from '../operations/overview.js';
import { formatDuration, formatTime, shellWord } from './format.js';

/** Says since when the subscription is paused, and how long it can stay so. It is empty if it is not paused. */
export function pauseLines(subscription: SubscriptionSummary): string[] {
  const { id, pausedAt, oplogLeftMs, pauseAtRisk } = subscription;
  if (!pausedAt) return [];
  const paused = `${quote(id)} has been paused since ${formatTime(pausedAt)}.`;
  if (oplogLeftMs === undefined) {
    return [
      paused,
      "The oplog's length cannot be read here, so it is not known how long the position can stand still.",
    ];
  }
  if (oplogLeftMs === 0) return [paused, `WARNING: ${pastOplogText(id)}`];
  const left = `can stand still for about ${formatDuration(oplogLeftMs)} before it falls off the oplog.`;
  if (!pauseAtRisk) return [paused, `Its position ${left}`];
  const fix = `Run \`tailrace resume ${shellWord(id)}\` before then, or enlarge the oplog.`;
  return [paused, `WARNING: The position of ${quote(id)} ${left} ${fix}`];
}

export const pastOplogText = (id: string) =>
  `The position of ${quote(id)} is at or past the end of the oplog. \`tailrace doctor\` says whether it is lost.`;
