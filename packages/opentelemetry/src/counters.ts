import type { Counter, Meter } from '@opentelemetry/api';
import type { Notice } from '@tailrace/core';
import { attributesOf, errorType } from './attributes.js';

const COUNTED: Partial<Record<Notice['type'], [name: string, unit: string, description: string]>> = {
  retrying: ['tailrace.retries', '{retry}', 'Calls that failed and were to be repeated'],
  'dead-lettered': ['tailrace.dead_letters.parked', '{message}', 'Changes that became dead letters'],
  skipped: ['tailrace.skipped', '{message}', 'Changes that onFailure passed over'],
  reopening: ['tailrace.reopenings', '{reopening}', 'Cursors that were lost, and attempts to open one that failed'],
  'history-low': ['tailrace.oplog.warnings', '{warning}', 'Times that a position came near the end of the oplog'],
  failed: ['tailrace.failures', '{failure}', 'Subscriptions that ended with an error'],
};

export function countNotices(meter: Meter): (notice: Notice) => void {
  const counters = new Map<string, Counter>(
    Object.entries(COUNTED).map(([type, [name, unit, description]]) => [
      type,
      meter.createCounter(name, { unit, description }),
    ]),
  );
  return (notice) => {
    const error = 'error' in notice ? notice.error : undefined;
    counters.get(notice.type)?.add(1, {
      ...attributesOf(notice.id, notice.partition),
      ...(error !== undefined && { 'error.type': errorType(error) }),
    });
  };
}
