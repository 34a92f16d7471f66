import { uniqueName, until } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../support/fleet-stores.js';
import { keysIn, letterScene } from '../support/letters.ts';

export function deadLettersSuite(name, startServer) {
  test(`list, retry and discard work on ${name}`, async () => {
    const server = await startServer();
    onTestFinished(() => server.stop());
    const { store, close } = await openStore(server.url, uniqueName('test'));
    onTestFinished(async () => {
      await close();
    });
    const at = letterScene(store);
    await at.subscribe();
    at.fail('a1', 'b1');
    at.write('a2', 'b2');
    await at.settled(4);
    const [a, b] = await at.letters.list();
    await at.letters.discard(a.id);
    await at.settled(2);
    at.bad.clear();
    await at.letters.retry(b.id);
    await until(async () => (await keysIn(store, /dead/)).length === 0);
    expect(at.handled).toEqual(['a2', 'b1', 'b2']);
  });
}
