import type { Observation } from '@tailrace/core';
import { processWide } from '@tailrace/core/internal';

const reserved = processWide('messaging.reserved-ids', () => new WeakMap<Observation, Set<string>>());

/**
 * Gives the prefix with the lowest number that no subscription of this Tailrace is using. So a listener that is started again
 * replaces its failed predecessor in the status, and the metrics keep their labels.
 */
export function reserveId(tailrace: Observation, prefix: string): { id: string; release: () => void } {
  const ids = reserved.get(tailrace) ?? new Set();
  reserved.set(tailrace, ids);
  let number = 1;
  while (ids.has(`${prefix}/${number}`)) number++;
  const id = `${prefix}/${number}`;
  ids.add(id);
  return { id, release: () => void ids.delete(id) };
}
