import { randomUUID } from 'node:crypto';
import { checkpointStoreSuite } from '@tailrace/testing';
import { beforeAll, describe, expect, test } from 'vitest';

/** Two clients of each server, as two processes would have. */
export const twice = (make) => [make(), make()];

/** `open` gives the stores, and hands `defer` what to undo afterwards. */
export function conforms(name, open, { putMany = true } = {}) {
  describe(`${name}`, () => {
    let stores;
    beforeAll(async () => {
      const undo = [];
      stores = await open((step) => undo.unshift(step));
      return async () => {
        for (const step of undo) await step();
      };
    }, 600_000);
    checkpointStoreSuite(() => stores, { test });
    if (!putMany) return;

    test('its putMany also takes what Tailrace never passes: no write, a key twice, and more than one command holds', async () => {
      const [store] = [stores].flat();
      const root = `${randomUUID()}/`;
      const write = (key, revision, expected?, value = 'v') => ({
        record: { key: root + key, revision, value },
        expected,
      });
      expect(await store.putMany([])).toEqual([]);
      const again = [write('a', '1'), write('a', '2'), write('a', '3', '1'), write('a', '4', '1')];
      expect(await store.putMany(again)).toEqual([true, false, true, false]);
      expect((await store.get(`${root}a`)).revision).toBe('3');

      const large = 'x'.repeat(256 * 1024);
      const many = Array.from({ length: 600 }, (_, at) =>
        write(at, '1', at % 7 ? undefined : 'other', at < 80 ? large : ''),
      );
      expect(await store.putMany(many)).toEqual(many.map(({ expected }) => expected === undefined));
    });
  });
}
