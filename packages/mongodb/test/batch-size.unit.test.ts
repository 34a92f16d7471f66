import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FIRST_EVENT_BYTES, nextBatchSize, nextEventBytes } from '../src/cursor/batch-size.ts';

const MB = 1024 * 1024;
const eventsOf = (count, size) => Array.from({ length: count }, () => size);
const sizeWhenEmpty = (eventBytes, limit = 32 * MB) => nextBatchSize({ replies: 0, bytes: 0, limit, eventBytes });

test('a cursor starts with a few events, and asks for a full batch of small ones after three replies', () => {
  const sizes = [];
  for (let eventBytes = FIRST_EVENT_BYTES; sizes.length < 5;) {
    sizes.push(sizeWhenEmpty(eventBytes));
    eventBytes = nextEventBytes(eventBytes, eventsOf(sizes.at(-1), 800));
  }
  expect(sizes).toEqual([4, 32, 256, 2000, 2000]);
});

test.for([
  ['all its events', eventsOf(15, MB)],
  ['only its last event', [...eventsOf(1999, 800), MB]],
  ['one of its last events', [...eventsOf(1990, 800), MB, ...eventsOf(3, 800)]],
])('the batch shrinks at once after a reply in which %s grew', ([, events]) => {
  expect(sizeWhenEmpty(nextEventBytes(800, events))).toBe(4);
});

test('large events early in a reply count by their share, and an empty reply changes nothing', () => {
  expect(nextEventBytes(800, [...eventsOf(10, 99_100), ...eventsOf(980, 100)])).toBe(1100);
  expect(nextEventBytes(MB, [])).toBe(MB);
});

test('a cursor that holds nothing asks for one event, however large, even with no memory left', () => {
  expect([sizeWhenEmpty(16 * MB), sizeWhenEmpty(800, 0)]).toEqual([1, 1]);
});

test('a cursor reads ahead by one reply, and only by what fits its limit', () => {
  const holdings = fc.record({
    replies: fc.integer({ min: 1, max: 2 }),
    bytes: fc.integer({ min: 1, max: 16 * MB }),
    limit: fc.integer({ min: 0, max: 32 * MB }),
    eventBytes: fc.oneof(fc.integer({ min: 100, max: 5000 }), fc.integer({ min: 100, max: 16 * MB })),
  });
  const fits = fc.property(holdings, (held) => {
    const size = nextBatchSize(held);
    return size === 0 || (size > 0 && held.replies === 1 && held.bytes + size * held.eventBytes <= held.limit);
  });
  fc.assert(fits, { seed: 1, numRuns: 1000 });
  expect(nextBatchSize({ replies: 1, bytes: 2 * MB, limit: 32 * MB, eventBytes: 800 })).toBe(2000);
});
