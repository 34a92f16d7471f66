import { checkpointStoreSuite } from '@tailrace/testing';
import { beforeAll, describe, test } from 'vitest';

/** Two clients of each server, as two processes would have. */
export const twice = (make) => [make(), make()];

/** `open` gives the stores, and hands `defer` what to undo afterwards. */
export function conforms(name, open) {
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
  });
}
