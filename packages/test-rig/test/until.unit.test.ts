import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';

test('until returns the first truthy value', async () => {
  const values = [undefined, 0, 'ready'];
  expect(await until(async () => values.shift())).toBe('ready');
});

test('a timeout shows the message and the source of the condition', async () => {
  const seen: string[] = [];
  await expect(until(() => seen.length > 2, { timeout: 30, message: 'three changes' })).rejects.toThrow(
    /three changes\n.*seen\.length > 2/,
  );
});

test('a condition that never answers still times out', async () => {
  await expect(until(() => new Promise(() => {}), { timeout: 30 })).rejects.toThrow('Waited 30 ms');
});

test('an error from the condition is not retried', async () => {
  await expect(until(() => Promise.reject(new Error('broken')))).rejects.toThrow('broken');
});
