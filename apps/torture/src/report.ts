import { committedIn, isIn } from './check/committed.js';
import type { Evidence } from './check/evidence.js';
import { describeFault, KINDS } from './faults/schedule.js';
import type { Outcome, Plan } from './torture.js';

const MOST_PROBLEMS = 20;

export function report(plan: Plan, outcome: Outcome): string {
  return (outcome.problems.length > 0 ? failure(plan, outcome) : success(plan, outcome)).join('\n');
}

function failure({ seed, schedule }: Plan, { problems, resumedMs, directory }: Outcome): string[] {
  return [
    'Schedule:',
    ...schedule.map(
      (fault, index) => `${index === resumedMs.length ? '>' : ' '} ${index + 1}. ${describeFault(fault)}`,
    ),
    '',
    `FAILED with --seed ${seed}, after ${resumedMs.length} of ${schedule.length} faults:`,
    ...problems.slice(0, MOST_PROBLEMS),
    ...(problems.length > MOST_PROBLEMS ? [`and ${problems.length - MOST_PROBLEMS} more`] : []),
    `The logs are kept in ${directory}`,
  ];
}

function success({ seed, schedule }: Plan, { resumedMs, evidence }: Outcome): string[] {
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`.padStart(9);
  const rows = KINDS.flatMap((kind) => {
    const times = resumedMs.filter((_, index) => schedule[index]!.kind === kind).sort((a, b) => a - b);
    if (times.length === 0) return [];
    return [
      kind.padEnd(22) + String(times.length).padStart(5) + seconds(times[times.length >> 1]!) + seconds(times.at(-1)!),
    ];
  });
  return [
    `${'Fault'.padEnd(22)}Times   Median  Longest`,
    ...rows,
    '',
    ...totalsOf(evidence!),
    `PASSED with --seed ${seed}: ${resumedMs.length} faults`,
  ];
}

function totalsOf({ items, journal }: Evidence): string[] {
  const committed = committedIn(items);
  const inDoubt = items.writes.filter(({ acknowledged }) => !acknowledged);
  const landed = inDoubt.filter((write) => isIn(committed, write)).length;
  const acknowledged = items.writes.length - inDoubt.length;
  const calls = journal.filter((entry) => entry.type === 'handled' && entry.by === 'log').length;
  const snapshots = new Set(
    journal.flatMap((entry) => (entry.type === 'snapshot' && entry.phase === 'end' ? [entry.snapshotId] : [])),
  );
  return [
    `Writes: ${acknowledged} acknowledged, and ${inDoubt.length} in doubt, of which ${landed} were committed`,
    `Repeats in the log: ${calls - acknowledged - landed}. Snapshots completed: ${snapshots.size}`,
  ];
}
