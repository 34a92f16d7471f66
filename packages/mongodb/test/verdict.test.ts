import { expect, test } from 'vitest';
import { keyBefore } from '../src/position/key.ts';
import { ReplyDeadline } from '../src/watchdog/reply-deadline.ts';
import { FRESH, judge } from '../src/watchdog/verdict.ts';

const waited = (ms) => ({ type: 'waited', ms });
const empty = (t) => ({ type: 'reply', token: keyBefore({ t, i: 1 }) });
const events = { type: 'reply', token: undefined };
const committed = (t) => ({ type: 'committed', time: { t, i: 1 } });
/** Empty replies with one token, for as long as the limit. */
const frozenAt = (t) => [empty(t), waited(500), empty(t), waited(500)];

/** The verdicts other than `wait`. */
function verdicts(...transcript) {
  let watch = FRESH;
  return transcript.flat().flatMap((evidence) => {
    const [next, verdict] = judge(watch, evidence, { silentMs: 1000, frozenMs: 1000 });
    watch = next;
    return verdict === 'wait' ? [] : [verdict];
  });
}

test('a cursor is silent after a whole deadline without any reply', () => {
  expect(verdicts(waited(999))).toEqual([]);
  expect(verdicts(waited(999), waited(1))).toEqual(['silent']);
  expect(verdicts(waited(999), events, waited(999), empty(1), waited(999), empty(2), waited(999))).toEqual([]);
});

test('a token that stands still is asked about, and is innocent while the set stands still too', () => {
  expect(verdicts(frozenAt(5), committed(5), frozenAt(5), committed(4), frozenAt(5))).toEqual(['ask', 'ask', 'ask']);
});

test('a cursor is stuck at the third reply after the set was seen beyond it', () => {
  const suspect = [...frozenAt(5), committed(6), empty(5), empty(5)];
  expect(verdicts(suspect)).toEqual(['ask']);
  expect(verdicts(suspect, empty(5))).toEqual(['ask', 'stuck']);
  expect(verdicts(suspect, empty(6), empty(6), empty(6), empty(6))).toEqual(['ask']);
  expect(verdicts(suspect, events, empty(5), empty(5), empty(5))).toEqual(['ask']);
});

test('each silence doubles the deadline, until progress comes quickly or the server is idle', () => {
  const patience = new ReplyDeadline(1000);
  const after = (step) => (step(), patience.limits(false).silentMs);
  expect([
    after(() => patience.wentSilent()),
    after(() => patience.wentSilent()),
    after(() => patience.progressed(3000)),
    after(() => patience.progressed(10)),
    after(() => patience.wentSilent()),
    after(() => patience.idled()),
  ]).toEqual([2000, 4000, 4000, 1000, 2000, 1000]);
});

test('a router that only sends empty replies gets twice as long each time, until it moves', () => {
  const patience = new ReplyDeadline(1000);
  const after = (step) => (step(), patience.limits(true).frozenMs);
  expect([
    after(() => patience.stalled()),
    after(() => patience.idled()),
    after(() => patience.stalled()),
    after(() => patience.progressed(5000)),
  ]).toEqual([60_000, 60_000, 120_000, 30_000]);
});
