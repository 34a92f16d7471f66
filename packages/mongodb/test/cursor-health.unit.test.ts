import { expect, test } from 'vitest';
import { tokenBefore } from '../src/position/token.ts';
import { ReplyDeadline } from '../src/watchdog/reply-deadline.ts';
import { HEALTHY, nextHealth } from '../src/watchdog/cursor-health.ts';

const waited = (ms) => ({ type: 'waited', ms });
const empty = (t) => ({ type: 'reply', token: tokenBefore({ t, i: 1 }) });
const events = { type: 'reply', token: undefined };
const committed = (t) => ({ type: 'committed', time: { t, i: 1 } });
/** Empty replies with one token, for as long as the limit. */
const frozenAt = (t) => [empty(t), waited(500), empty(t), waited(500)];

/** The actions other than `wait`. */
function actions(...transcript) {
  let health = HEALTHY;
  return transcript.flat().flatMap((observation) => {
    const [next, action] = nextHealth(health, observation, { silentMs: 1000, frozenMs: 1000 });
    health = next;
    return action === 'wait' ? [] : [action];
  });
}

test('a cursor is silent after a whole deadline without any reply', () => {
  expect(actions(waited(999))).toEqual([]);
  expect(actions(waited(999), waited(1))).toEqual(['silent']);
  expect(actions(waited(999), events, waited(999), empty(1), waited(999), empty(2), waited(999))).toEqual([]);
});

test('a token that stands still is asked about, and is innocent while the set stands still too', () => {
  expect(actions(frozenAt(5), committed(5), frozenAt(5), committed(4), frozenAt(5))).toEqual(['ask', 'ask', 'ask']);
});

test('a cursor is stuck at the third reply after the set was seen beyond it', () => {
  const suspect = [...frozenAt(5), committed(6), empty(5), empty(5)];
  expect(actions(suspect)).toEqual(['ask']);
  expect(actions(suspect, empty(5))).toEqual(['ask', 'stuck']);
  expect(actions(suspect, empty(6), empty(6), empty(6), empty(6))).toEqual(['ask']);
  expect(actions(suspect, events, empty(5), empty(5), empty(5))).toEqual(['ask']);
});

test('each silence doubles the deadline, until progress comes quickly or the server is idle', () => {
  const deadline = new ReplyDeadline(1000);
  const after = (step) => (step(), deadline.limits(false).silentMs);
  expect([
    after(() => deadline.wentSilent()),
    after(() => deadline.wentSilent()),
    after(() => deadline.progressed(3000)),
    after(() => deadline.progressed(10)),
    after(() => deadline.wentSilent()),
    after(() => deadline.idled()),
  ]).toEqual([2000, 4000, 4000, 1000, 2000, 1000]);
});

test('a router that only sends empty replies gets twice as long each time, until it moves', () => {
  const deadline = new ReplyDeadline(1000);
  const after = (step) => (step(), deadline.limits(true).frozenMs);
  expect([
    after(() => deadline.stalled()),
    after(() => deadline.idled()),
    after(() => deadline.stalled()),
    after(() => deadline.progressed(5000)),
  ]).toEqual([60_000, 60_000, 120_000, 30_000]);
});
