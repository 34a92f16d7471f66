import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TokenMerge } from '../src/cursor/token-merge.ts';
import { timeOfToken, tokenBefore } from '../src/position/token.ts';

const STREAMS = 3;
const timeAt = (i) => ({ t: 1, i });
/** As on a server, the token of an empty reply sorts before the events of its own time. */
const quietAt = (i) => `${tokenBefore(timeAt(i))}00`;
const eventAt = (i, index) => `${tokenBefore(timeAt(i))}1${index}`;

/** Each oplog entry is a transaction, as the streams that its events belong to. It may also end a stream. */
const stream = fc.nat(STREAMS - 1);
const entries = fc.record({ owners: fc.array(stream, { maxLength: 4 }), ends: fc.option(stream, { freq: 2 }) });
const steps = fc.oneof(
  fc.constant({ type: 'write' }),
  fc.record({ type: fc.constant('reply'), index: stream, most: fc.integer({ min: 1, max: 3 }) }),
  fc.record({ type: fc.constant('take'), most: fc.integer({ min: 1, max: 3 }) }),
);

test.for([false, true])(
  'however replies interleave, events come in order and none is passed over (sharded: %s)',
  (sharded) => {
    const check = (oplog, schedule) => {
      const all = oplog.flatMap(({ owners }, i) => owners.map((owner, at) => ({ owner, token: eventAt(i, at) })));
      const merge = new TokenMerge(STREAMS, timeAt(0), { sharded });
      const cursors = Array.from({ length: STREAMS }, () => ({ from: 0, sent: '' }));
      const taken = [];
      let written = 0;

      function reply(index, most) {
        if (merge.holds(index)) return;
        const cursor = cursors[index];
        const end = oplog.findIndex(({ ends }, i) => ends === index && i >= cursor.from && i < written);
        const isDue = ({ owner, token }) =>
          owner === index && token > cursor.sent && timeOfToken(token).i < (end < 0 ? written : end + 1);
        const events = all.filter(isDue).slice(0, most);
        // A router can answer with the time of an event that it has yet to send.
        if (sharded && most === 3 && events[0]) return merge.addQuiet(index, quietAt(timeOfToken(events[0].token).i));
        cursor.sent = events.at(-1)?.token ?? cursor.sent;
        if (events.length > 0)
          merge.addEvents(
            index,
            events.map(({ token }) => ({ token, event: token })),
          );
        else if (end >= 0) cursor.from = merge.reopenAfter(index, timeAt(end)).i;
        else merge.addQuiet(index, quietAt(Math.max(cursor.from, written - 1)));
      }

      function take(most) {
        const result = merge.take(most) ?? [];
        if (typeof result !== 'string') return taken.push(...result);
        // On a replica set, the reader takes a token for proof that its time is complete, unless it may be an echo.
        const isProof = !sharded && (timeOfToken(result).i > 0 || taken.length > 0);
        const passed = all.filter(({ token }) =>
          isProof ? timeOfToken(token).i <= timeOfToken(result).i : token <= result,
        );
        return expect(taken.length).toBeGreaterThanOrEqual(passed.length);
      }

      for (const { type, index, most } of schedule) {
        if (type === 'write') written = Math.min(written + 1, oplog.length);
        else if (type === 'reply') reply(index, most);
        else take(most);
      }
      written = oplog.length + 2;
      for (let round = 0; round < all.length + oplog.length + 2; round++) {
        for (let index = 0; index < STREAMS; index++) reply(index, 2);
        take(2);
      }
      expect(taken).toEqual(all.map(({ token }) => token));
      expect(merge.take(1) ?? quietAt(written - 1)).toBe(quietAt(written - 1));
    };
    const schedules = fc.array(steps, { maxLength: 80, size: 'max' });
    fc.assert(fc.property(fc.array(entries, { maxLength: 6 }), schedules, check), { seed: 1, numRuns: 400 });
  },
);

test('an idle merge repeats its token once for each round of replies', () => {
  const merge = new TokenMerge(2, timeAt(0), { sharded: false });
  const afterReplyOf = (index) => (merge.addQuiet(index, quietAt(1)), merge.take(1));
  expect([0, 1, 0, 0, 1].map(afterReplyOf)).toEqual([undefined, quietAt(1), undefined, undefined, quietAt(1)]);
});
