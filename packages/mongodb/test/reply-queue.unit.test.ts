import { elementsOf, MemoryBudget, subdocument } from '@tailrace/core/internal';
import fc from 'fast-check';
import { BSON, Long } from 'mongodb';
import { expect, test } from 'vitest';
import { ReplyQueue } from '../src/cursor/reply-queue.ts';
import { parseReply } from '../src/cursor/reply.ts';

function replyOf(nextBatch) {
  const cursor = { nextBatch, postBatchResumeToken: { _data: 'token' }, id: Long.ONE };
  return parseReply(subdocument(elementsOf(BSON.serialize({ cursor })), 'cursor'));
}

test('events that were taken stay whole and in order while later replies reuse the memory', () => {
  const steps = fc.array(fc.record({ size: fc.constantFrom(10, 700, 90_000, 300_000), takes: fc.nat(9) }), {
    minLength: 8,
    maxLength: 12,
  });
  const property = fc.property(steps, (each) => {
    const memory = new MemoryBudget(32 * 1024 * 1024);
    const queue = new ReplyQueue(memory);
    const [sent, taken] = [[], []];
    for (const { size, takes } of each) {
      const length = Math.min(queue.reserve(), Math.ceil(1_000_000 / size));
      const events = Array.from({ length }, (_, index) => ({ n: sent.length + index, text: 'x'.repeat(size) }));
      if (length > 0) queue.add(replyOf(events));
      sent.push(...events.map(({ n }) => n));
      for (let count = 0; count < takes && !queue.isEmpty; count++) taken.push(...queue.takeSlice());
      expect(memory.used).toBeGreaterThanOrEqual(queue.bytes);
    }
    taken.push(...queue.takeAll());
    expect(taken.map((event) => BSON.deserialize(event).n).join()).toBe(sent.join());
    queue[Symbol.dispose]();
    expect(memory.used).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test("an empty reply's token comes after the events before it, and gives way to any later reply", () => {
  using queue = new ReplyQueue(new MemoryBudget(32 * 1024 * 1024));
  for (const events of [[], [{ n: 1 }], [], []]) queue.add(replyOf(events));
  expect(queue.takeAll()).toEqual([Buffer.from(BSON.serialize({ n: 1 })), 'token']);
});
