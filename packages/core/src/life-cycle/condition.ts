import type { NoticeBody, SnapshotProgress } from '../contracts/notice.js';
import { describeChange, messageOf, quote } from '../errors/describe.js';
import type { TailraceError } from '../errors/tailrace-error.js';

/** What the notices so far say about a subscription. Each text is one reason why changes may not be flowing. */
export interface Condition {
  readonly phase: 'opening' | 'open' | 'paused' | 'stopped' | 'failed';
  readonly error?: TailraceError;
  readonly source?: string;
  readonly handler?: string;
  readonly store?: string;
  readonly missing?: string;
  /** While a snapshot is being delivered. */
  readonly scan?: { readonly progress: SnapshotProgress; readonly waiting?: string };
}

export const INITIAL_CONDITION: Condition = { phase: 'opening' };

export function nextCondition(condition: Condition, notice: NoticeBody): Condition {
  switch (notice.type) {
    case 'resumed':
      return { phase: 'opening', missing: condition.missing, scan: condition.scan };
    case 'paused':
      return { phase: 'paused', missing: condition.missing, scan: condition.scan };
    case 'stopped':
      return { phase: 'stopped' };
    case 'failed':
      return { phase: 'failed', error: notice.error };
    case 'claimed':
      return { ...condition, source: undefined, handler: undefined };
    case 'opened':
      return { ...opened(condition), scan: undefined };
    case 'snapshot-started':
      return { ...opened(condition), scan: { progress: { rows: 0, total: 0, rate: 0 } } };
    case 'snapshot-progress':
      return { ...condition, scan: { progress: notice.progress } };
    case 'snapshot-waiting':
      return { ...condition, scan: condition.scan && { ...condition.scan, waiting: notice.reason } };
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
    case 'store-retrying':
      return { ...condition, store: `The store failed (attempt ${notice.attempt}): ${messageOf(notice.error)}` };
    case 'store-recovered':
      return { ...condition, store: undefined };
    case 'collection-missing':
      return { ...condition, missing: `The collection ${quote(notice.collection)} did not exist at the start` };
    default:
      return condition;
  }
}

function opened(condition: Condition): Condition {
  return { ...condition, phase: condition.phase === 'opening' ? 'open' : condition.phase, source: undefined };
}
