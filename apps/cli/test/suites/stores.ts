import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { idsSoFar, run, shop, stop } from '../support/cli.js';
import { service } from '../support/service.js';

export const NAME = 'positions';

/**
 * Each of `stores` gives a `store` that is called `NAME`, and its `url`. It may also give `endanger`, which changes the
 * server's settings in a way that `doctor` must warn of.
 */
export function storesSuite(stores) {
  test.each(Object.keys(stores))(
    'a subscription in %s is run, shown, checked, changed and forgotten',
    { timeout: 120_000 },
    async (kind) => {
      const { url, orders, tail } = await shop();
      const { url: storeUrl, store, endanger } = await stores[kind]();
      const flags = ['--store', storeUrl, '--store-name', NAME];
      async function json(line) {
        const { code, stdout, stderr } = await run([...line.split(' '), '--json', ...flags], { MONGODB_URI: url });
        expect({ code, stdout, stderr }).toMatchObject({ code: 0 });
        return JSON.parse(stdout);
      }

      const empty = await run(['status', '--url', url, ...flags]);
      expect(empty.stdout + empty.stderr).toMatch(/nothing is stored/i);

      const first = await tail('--id', 'audit', ...flags);
      await idsSoFar(first, orders);
      await stop(first);

      const tailrace = await service(url, store);
      const subscription = await tailrace.subscribe({
        id: 'audit',
        collection: 'orders',
        retry: { attempts: 1 },
        onFailure: 'dead-letter',
        handler: () => Promise.reject(new Error('no')),
      });
      await orders.insertOne({ _id: 1 });
      await until(async () => (await subscription.deadLetters.list()).length === 1);
      await subscription.stop();

      await endanger?.();
      const [status, letter, doctor] = await Promise.all(['status', 'dead-letters list audit', 'doctor'].map(json));
      expect(status.subscriptions).toMatchObject([{ id: 'audit', collection: 'orders', owners: [], deadLetters: 1 }]);
      expect(letter).toMatchObject({ error: { message: 'no' }, change: { id: 1 } });
      expect(doctor.problems).toBe(0);
      const warnings = doctor.findings.filter(({ check, level }) => check === 'store' && level === 'warning');
      expect(warnings.map(({ message }) => /allkeys-lru|unlogged/.test(message))).toEqual(endanger ? [true] : []);

      const { generation } = status.subscriptions[0];
      await json('repartition audit 3 --yes');
      await json('reset audit --to now --yes');
      expect(await subscription.describe()).toMatchObject({ generation: generation + 2, partitions: { length: 3 } });
      await json('forget audit --yes');
      expect(await tailrace.storedIds()).toEqual([]);

      const wrongUrl = storeUrl.replace(/\/\/([^@]*@)?/, '//ann:s3cret@');
      const refused = await run(['status', '--url', url], { TAILRACE_STORE: wrongUrl });
      expect(refused).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('UNAUTHORIZED: --store') });
      expect(refused.stderr).not.toContain('s3cret');
    },
  );
}
