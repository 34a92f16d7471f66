import type { NoticeBody, SnapshotProgress } from '../contracts/notice.js';
import { describeChange, messageOf, quote } from '../errors/describe.js';
import type { TailraceError } from '../errors/tailrace-error.js';

/** What the notices so far say about a subscription. Each text is one reason why changes may not be flowing. */
export interface Condition {
  readonly phase: 'running' | 'paused' | 'stopped' | 'failed';
  readonly error?: TailraceError;
  readonly store?: string;
  readonly missing?: string;
  readonly lapsed?: boolean;
  /** The partitions that this process owns, if it shares them with others and knows by now. */
  readonly owns?: readonly number[];
  readonly partitions: Readonly<Record<number, PartitionCondition>>;
}

export interface PartitionCondition {
  readonly open?: boolean;
  readonly source?: string;
  readonly handler?: string;
  /** While a snapshot is being delivered. */
  readonly scan?: { readonly progress: SnapshotProgress; readonly waiting?: string };
}

export const INITIAL_CONDITION: Condition = { phase: 'running', partitions: {} };

export function nextCondition(condition: Condition, notice: NoticeBody & { partition?: number }): Condition {
  const { missing, owns, partitions } = condition;
  switch (notice.type) {
    case 'resumed':
      return { ...INITIAL_CONDITION, missing };
    case 'paused':
      return { phase: 'paused', missing, owns, partitions };
    case 'stopped':
      return { phase: 'stopped', owns, partitions: {} };
    case 'failed':
      return { phase: 'failed', error: notice.error, owns, partitions: {} };
    case 'assigned':
      return { ...condition, owns: notice.owns };
    case 'lease-lapsed':
    case 'lease-renewed':
      return { ...condition, lapsed: notice.type === 'lease-lapsed' };
    case 'expelled':
      return { ...condition, lapsed: false, store: undefined, owns: [] };
    case 'store-retrying':
      return { ...condition, store: `The store failed (attempt ${notice.attempt}): ${messageOf(notice.error)}` };
    case 'store-recovered':
      return { ...condition, store: undefined };
    case 'collection-missing':
      return { ...condition, missing: `The collection ${quote(notice.collection)} did not exist at the start` };
    default: {
      const index = notice.partition ?? 0;
      const next = nextOfPartition(partitions[index] ?? {}, notice);
      return next ? { ...condition, partitions: { ...partitions, [index]: next } } : condition;
    }
  }
}

function nextOfPartition(condition: PartitionCondition, notice: NoticeBody): PartitionCondition | undefined {
  switch (notice.type) {
    case 'claimed':
      return {};
    case 'opened':
      return { open: true, handler: condition.handler };
    case 'snapshot-started':
      return { open: true, scan: { progress: { rows: 0, total: 0, rate: 0 } } };
    case 'snapshot-progress':
      return { ...condition, scan: { progress: notice.progress } };
    case 'snapshot-waiting':
      return { ...condition, scan: condition.scan && { ...condition.scan, waiting: notice.reason } };
    case 'source-retrying': {
      const waiting = `The snapshot waits for MongoDB: ${messageOf(notice.error)}`;
      return { ...condition, scan: condition.scan && { ...condition.scan, waiting } };
    }
    case 'snapshot-ended':
      return { ...condition, scan: undefined };
    case 'reopening': {
      const cause = notice.error ? messageOf(notice.error) : 'the server ended the cursor';
      return { ...condition, source: `Reopening the stream (attempt ${notice.attempt}): ${cause}` };
    }
    case 'retrying': {
      const subject = notice.change ? `The handler for ${describeChange(notice.change)}` : 'A hook';
      return { ...condition, handler: `${subject} failed (attempt ${notice.attempt}): ${messageOf(notice.error)}` };
    }
    case 'recovered':
    case 'skipped':
      return { ...condition, handler: undefined };
    default:
      return undefined;
  }
}
