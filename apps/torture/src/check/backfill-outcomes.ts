import type { BackfillReport, BackfillRequest, Entry, Violation } from './evidence.js';

/** A process that restores the store knows only the requests that it has heard of, which takes it about a second. */
const UNHEARD_MS = 2000;

export const isOpen = ({ state }: Pick<BackfillReport, 'state'>) => state === 'queued' || state === 'running';

export const nameOfBackfill = ({ by, backfill }: { by: string; backfill: string }) => `backfill ${backfill} of ${by}`;

export function requestsIn(journal: readonly Entry[]): Map<string, BackfillRequest> {
  return new Map(journal.filter((entry) => entry.type === 'backfill-requested').map((each) => [each.backfill, each]));
}

export function lastReportsIn(journal: readonly Entry[]): Map<string, BackfillReport> {
  return new Map(journal.filter((entry) => entry.type === 'backfill-reported').map((each) => [each.backfill, each]));
}

/** Every backfill must end as done, unless the run has cancelled it or has dropped the store just after its request. */
export function checkOutcomes(journal: readonly Entry[]): Violation[] {
  const [requests, reports] = [requestsIn(journal), lastReportsIn(journal)];
  const cancelled = new Set(journal.flatMap((entry) => (entry.type === 'backfill-cancelling' ? [entry.backfill] : [])));
  const drops = journal.filter((entry) => entry.type === 'store-dropped');
  const mayBeLost = ({ sentAt, storedAt }: BackfillRequest) =>
    drops.some(({ from, to }) => storedAt > from - UNHEARD_MS && sentAt < to);

  function problemOf({ backfill, state, error }: BackfillReport): [Violation['rule'], string] | undefined {
    if (state === 'failed') return ['failed', `has failed: ${error}`];
    if (state === 'cancelled' && !cancelled.has(backfill)) return ['unfinished', 'was cancelled by nobody'];
    if (state === 'missing' && !mayBeLost(requests.get(backfill)!)) return ['unfinished', 'has gone from the store'];
    return isOpen({ state }) ? ['unfinished', `is still ${state}`] : undefined;
  }

  return [...new Map<string, BackfillRequest | BackfillReport>([...requests, ...reports]).values()].flatMap((last) => {
    const problem = last.type === 'backfill-reported' ? problemOf(last) : (['unfinished', 'was never listed'] as const);
    return problem ? [{ rule: problem[0], detail: `${nameOfBackfill(last)} ${problem[1]}` }] : [];
  });
}
