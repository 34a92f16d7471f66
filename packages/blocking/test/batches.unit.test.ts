import { MemoryAccount, MemoryBudget } from '@tailrace/core/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batches } from '../src/batches.ts';

test('batches keep the order and the size, and no position passes a change that is still held', async () => {
  const step = fc.oneof(fc.nat(9), fc.constantFrom('gap', 'turn'));
  const property = fc.asyncProperty(
    fc.array(step),
    fc.integer({ min: 1, max: 6 }),
    fc.nat(20),
    async (steps, size, bytes) => {
      const account = new MemoryAccount(new MemoryBudget(bytes), 1);
      const sent = [];
      let position = 0;
      async function* items() {
        for (const action of steps) {
          if (action === 'turn') await new Promise(setImmediate);
          else if (action === 'gap') yield { kind: 'gap', position: sent[sent.push(++position) - 1] };
          else {
            const changes = Array.from({ length: action }, () => ({ position: sent[sent.push(++position) - 1] }));
            yield { kind: 'changes', changes, position: ++position };
          }
        }
        throw new Error('fatal');
      }

      const got = [];
      let last = 0;
      const reading = (async () => {
        for await (const item of batches(items(), { size, waitMs: 0 }, account, () => 3)) {
          const positions = (item.changes ?? [item]).map((change) => change.position);
          got.push(...positions);
          expect(positions.length).toBeLessThanOrEqual(size);
          expect(account.held).toBe(3 * (item.changes?.length ?? 0));
          expect(account.held).toBeLessThanOrEqual(Math.max(bytes, 3));
          expect(got).toEqual(sent.filter((each) => each <= item.position));
          last = item.position;
        }
      })();
      await expect(reading).rejects.toThrow('fatal');
      expect([got, last]).toEqual([sent, position]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
