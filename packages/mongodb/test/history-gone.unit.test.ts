import { expect, test } from 'vitest';
import { failureKindOf, UnreportedHistoryLoss } from '../src/server/failure.ts';

test('a loss that the server does not report is lost history all the same', () => {
  expect(failureKindOf(new UnreportedHistoryLoss('a shard was removed'))).toBe('history-lost');
});
