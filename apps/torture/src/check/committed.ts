import { departureOf, REMOVAL, type History, type Violation } from './evidence.js';

/** Each key's steps, in commit order. A move has two, which the server may send in either order. */
export type Committed = ReadonlyMap<string, readonly number[]>;

/**
 * Reads from the final documents which writes were committed. For a deleted document it trusts the writer's list, since
 * the writer deletes only documents whose earlier writes were all acknowledged.
 */
export function committedIn({ writes, documents }: History): Committed {
  const committed = new Map(documents.map(({ _id, steps }) => [_id, [...steps]]));
  const deleted = new Set(
    writes.filter(({ key, step }) => step === REMOVAL && !committed.has(key)).map(({ key }) => key),
  );
  for (const key of deleted) committed.set(key, []);
  for (const { key, step } of writes) if (deleted.has(key)) committed.get(key)!.push(step);
  for (const { key, step, shardKey } of writes) {
    const steps = committed.get(key);
    if (shardKey === 'moves' && steps?.includes(step)) steps.splice(steps.indexOf(step), 0, departureOf(step));
  }
  return committed;
}

export function isIn(committed: Committed, { key, step }: { key: string; step: number }): boolean {
  return committed.get(key)?.includes(step) ?? false;
}

export function nameOf({ key, step }: { key: string; step: number }): string {
  if (step < 0) return `the delete that belongs to step ${departureOf(step)} of ${key}`;
  return step === REMOVAL ? `the removal of ${key}` : `step ${step} of ${key}`;
}

/** The other rules take the collection as the truth, so it must hold every write that was acknowledged. */
export function checkAcknowledged({ writes }: History, committed: Committed): Violation[] {
  return writes
    .filter((write) => write.acknowledged && !isIn(committed, write))
    .map((write) => ({
      rule: 'unsound',
      detail: `${nameOf(write)} was acknowledged, and the server does not have it`,
    }));
}
