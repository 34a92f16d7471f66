import type { Overview, SubscriptionSummary } from '../operations/overview.js';
import { table } from './table.js';
import { formatCount, formatDuration, formatTime, sourceText } from './format.js';

/** With the default settings, the position of a healthy subscription is never this old. */
const STALE_MS = 60_000;
const OWNERS_SHOWN = 3;
const REPORTED_TAKEOVERS = 3;

const LEGEND = [
  'LAG is the age of the stored position: up to about 20 s is normal when idle.',
  'A process that was killed stays listed as an owner until another takes over.',
];

export function statusLines({ database, subscriptions }: Overview, withPartitions: boolean): string[] {
  if (subscriptions.length === 0) {
    return [`Nothing is stored for the database ${database}. If that is unexpected, check --store and --store-name.`];
  }
  const rows = subscriptions.map((each) =>
    'error' in each ? [each.id, '?', '?', '?', '?', '?', '?', 'unreadable'] : rowOf(each),
  );
  return [
    ...table([['ID', 'COLLECTION', 'CLAIMED', 'OWNERS', 'LAG', 'OPLOG LEFT', 'DEAD LETTERS', 'NOTE'], ...rows]),
    ...subscriptions.flatMap((each) => {
      if ('error' in each) return ['', `${each.id}: ${each.error.message}`];
      return withPartitions ? ['', ...partitionLines(each)] : [];
    }),
    '',
    ...LEGEND,
  ];
}

function rowOf(each: SubscriptionSummary): string[] {
  const { id, partitions, owners, lagMs, oplogLeftMs, deadLetters } = each;
  const more = owners.length > OWNERS_SHOWN ? ` +${owners.length - OWNERS_SHOWN}` : '';
  return [
    id,
    sourceText(each),
    `${partitions.filter(({ owner }) => owner !== undefined).length}/${partitions.length}`,
    owners.slice(0, OWNERS_SHOWN).join(',') + more || '-',
    formatDuration(lagMs),
    oplogLeftMs === undefined ? '?' : formatDuration(oplogLeftMs),
    formatCount(deadLetters),
    noteOf(each),
  ];
}

function noteOf({ owners, lagMs, oplogLeftMs, inSnapshot, partitions, storeLost }: SubscriptionSummary): string {
  if (storeLost) return 'the store has lost records: run doctor';
  const stuck = partitions.find(({ takeovers = 0 }) => takeovers >= REPORTED_TAKEOVERS);
  if (stuck) return `partition ${stuck.index} was taken over ${stuck.takeovers} times with no progress`;
  if (oplogLeftMs === 0) return 'at or past the end of the oplog: run doctor';
  if (owners.length === 0) return inSnapshot ? 'no owner, in a snapshot' : 'no owner';
  if (inSnapshot) return 'in a snapshot';
  return lagMs > STALE_MS ? 'behind, or an owner is gone' : '';
}

function partitionLines({ partitions }: SubscriptionSummary): string[] {
  const rows = partitions.map(({ index, owner = '-', time, lagMs, deadLetters }) => [
    String(index),
    owner,
    formatTime(time),
    formatDuration(lagMs),
    formatCount(deadLetters),
  ]);
  return table([['PARTITION', 'OWNER', 'STORED POSITION', 'LAG', 'DEAD LETTERS'], ...rows]);
}
