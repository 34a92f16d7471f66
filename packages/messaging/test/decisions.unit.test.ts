import { setImmediate as nextTurn } from 'node:timers/promises';
import { TailraceError } from '@tailrace/core';
import { momentOfTime } from '@tailrace/mongodb';
import fc from 'fast-check';
import { BSON, Long, ObjectId } from 'mongodb';
import { expect, test, vi } from 'vitest';
import { gate, range } from '../../../test/support/scene.ts';
import { Escaper, unescapeValue } from '../src/format/payload.ts';
import { comesInStream, expiredPeriodOf, progressOf, wasHandled } from '../src/listen/recovery-rules.ts';
import { directIdOf, groupIdOf } from '../src/listen/subscription-ids.ts';
import { requestPriority as priority } from '../src/request-priority.ts';
import { inserterOf } from '../src/storage/insert.ts';
import { WriteQueue } from '../src/storage/write-queue.ts';

test('any payload comes back from BSON as it was', () => {
  const key = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('$ref', '$id', '$db', '~long', '~"a"', '_bsontype', 'toBSON', '0'),
  );
  const leaf = fc.oneof(
    fc.double(),
    fc.string({ unit: 'binary' }),
    fc.bigInt(),
    fc.date({ noInvalidDate: true }),
    fc.constantFrom(null, true, new ObjectId('0'.repeat(24))),
    fc.integer().map((n) => Long.fromInt(n)),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      leaf,
      fc.array(tie('value')),
      fc.dictionary(key, tie('value'), { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(value, (payload) => {
      const escaper = new Escaper(BSON);
      const { stored } = BSON.deserialize(BSON.serialize({ stored: escaper.copy('payload', payload) }));
      expect(escaper.hasEscaped ? unescapeValue(stored, BSON) : stored).toEqual(payload);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a recovery leaves a message out only if it must have been committed before the position', () => {
  const position = new Date(1_000_000);
  const inserted = (secondsBefore, inSession?) => ({ insertedAt: { t: 1000 - secondsBefore, i: 1 }, inSession });
  expect([11, 10, 0, -5].map((seconds) => wasHandled(inserted(seconds), position))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect([301, 300].map((seconds) => wasHandled(inserted(seconds, true), position))).toEqual([true, false]);
  expect([wasHandled({}, position), wasHandled(inserted(999), null)]).toEqual([false, false]);
  const snapshot = momentOfTime({ t: 1000, i: 5 });
  expect([4, 5].map((i) => comesInStream({ insertedAt: { t: 1000, i } }, snapshot))).toEqual([false, true]);
});

test('a second gap keeps the place of each partition that was still recovering', () => {
  const [old, time] = [new Date(1000), new Date(9000)];
  const partitions = [true, false].map((isInSnapshot) => ({ time, isInSnapshot }));
  const earlier = { handledUntil: [old, old], accountedUntil: new Date(2000) };
  expect(progressOf(partitions, earlier)).toEqual({ ...earlier, handledUntil: [old, time] });
  expect(progressOf(partitions, undefined)).toEqual({ handledUntil: [null, time], accountedUntil: time });
  expect(progressOf(partitions.slice(0, 1), undefined)).toEqual({ handledUntil: [null], accountedUntil: time });
});

test('a report of expired messages covers a quick recovery, and never the future', () => {
  const from = new Date(1000);
  expect(expiredPeriodOf(from, 1000, 500_000)).toBeUndefined();
  expect(expiredPeriodOf(from, 5000, 500_000)).toEqual({ from, to: new Date(65_000) });
  expect(expiredPeriodOf(from, 5000, 6000)).toEqual({ from, to: new Date(6000) });
});

test("a group's id is readable, fits, and keeps its text", () => {
  expect(groupIdOf('tailrace_messages', 'order.paid', 'a/b%')).toBe('tailrace_messages/order.paid/group/a%2Fb%25');
  expect(groupIdOf('m', 'x'.repeat(300), 'g')).toBe(
    `m/${'x'.repeat(138)}%%MX9zeg4KHO342INyD5lHNCSBdf8RwpG6JSloDxPka6k`,
  );
  expect(Array.from(directIdOf(groupIdOf('m', '😀'.repeat(500), 'g'))).length).toBeLessThanOrEqual(200);
});

test('an insert that was cut short goes on behind what a majority has', async () => {
  const [held, sent] = [new Set(), []];
  const duplicate = Object.assign(new Error('E11000'), { code: 11000 });
  async function send({ documents, filter }) {
    if (filter) return { cursor: { firstBatch: [...held].map((_id) => ({ _id })) } };
    sent.push(documents.map(({ _id }) => _id).join(''));
    for (const { _id } of documents) {
      if (held.has(_id)) throw duplicate;
      if (held.add(_id).size === 2) throw new Error('The connection is lost');
    }
    return {};
  }
  const insert = inserterOf(
    'messages',
    ['a', 'b', 'c', 'd'].map((_id) => ({ _id })),
  );
  await expect(insert(send)).rejects.toThrow('lost');
  await insert(send);
  expect(sent).toEqual(['abcd', 'abcd', 'cd']);
});

test('a queue writes in order and within its limits, and an outage fails all who wait', async () => {
  const writes = [];
  let failure;
  const first = gate();
  const queue = new WriteQueue(1, async (items) => {
    writes.push(items.map(({ n }) => n));
    await first.opened;
    if (failure) throw failure;
  });
  const add = (numbers, bytes = 1) => queue.add(numbers.map((n) => ({ n, bytes })));
  const adding = [add([0]), add([1]), add([2, 3], 3_000_000), add(range(1500, 4))];
  first.open();
  await Promise.all(adding);
  expect(writes.flat()).toEqual(range(1504));
  expect(writes.map(({ length }) => length)).toEqual([1, 2, 1, 1000, 500]);

  failure = new TailraceError('UNREACHABLE', 'No answer');
  const outcomes = await Promise.allSettled([add([0]), add([1])]);
  expect([outcomes.map(({ reason }) => reason), writes.length]).toEqual([[failure, failure], 6]);
});

test('listeners rest after 50 messages while requests are flowing, and otherwise only let the event loop turn', async () => {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const delivered = [];
  const admit = (count, ms = 0) =>
    range(count).map((n) => priority.admit(1, () => void (delivered.push(n), (now += ms))));

  await Promise.all(admit(200));
  await nextTurn();
  priority.noteRequest();
  const waits = admit(120);
  expect(delivered.splice(0)).toEqual([...range(200), ...range(50)]);
  await Promise.all(waits);
  expect(delivered.splice(0)).toEqual(range(70, 50));

  await nextTurn();
  now += 1000;
  const slow = admit(4, 0.6);
  expect(delivered).toEqual([0, 1]);
  await Promise.all(slow);
  expect(delivered).toEqual(range(4));
});
