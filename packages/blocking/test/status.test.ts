import { expect, test } from 'vitest';
import { waitToReport } from '../src/keyed/status.ts';

const IDLE = { isWindowFull: false, inFlight: 0, isSlotAvailable: true, blockedKeys: new Set() };
const oldest = (cause, since = 10) => ({ oldestChange: { key: 'a', change: { position: 'a1' }, cause, since } });
const schema = (since) => ({ oldestOtherWait: { cause: 'schema', change: { position: 'b1' }, since } });
const LATE = { oldestLateCall: { cause: 'timed-out', change: { position: 'c1' }, since: 1 } };
const NO_SLOT = { isSlotAvailable: false, blockedKeys: new Set(['c']) };

test.for([
  ['nothing', {}, undefined],
  ['a queued change', oldest(undefined), 'handler a1'],
  ['a change in backoff', oldest('retry'), 'retry a1'],
  ['a full window', { ...oldest('retry'), isWindowFull: true }, 'window a1'],
  ['an older wait of another kind', { ...oldest('retry'), ...schema(9) }, 'schema b1'],
  ['a wait of another kind that is no older', { ...oldest('retry'), ...schema(10) }, 'retry a1'],
  ['a queued change and a newer wait', { ...oldest(undefined), ...schema(11) }, 'schema b1'],
  ['only a late call', LATE, 'timed-out c1'],
  ['a late call and a change', { ...LATE, ...oldest('handler') }, 'handler a1'],
  ['a late call and another wait', { ...LATE, ...schema(11) }, 'schema b1'],
  ['a late call of the same key', { ...oldest(undefined), blockedKeys: new Set(['a']) }, 'timed-out a1'],
  ['late calls in every slot', { ...oldest(undefined), ...NO_SLOT }, 'timed-out a1'],
  ['a late call and a running one', { ...oldest('handler'), ...NO_SLOT, inFlight: 1 }, 'handler a1'],
])('what the status reports for %s', ([, state, expected]) => {
  const wait = waitToReport({ ...IDLE, ...state });
  expect(wait && `${wait.cause} ${wait.change.position}`).toBe(expected);
});
