import { startStandalone } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { checkPages, KINDS } from './suites/live-pages.ts';
import { scene } from './support/scene.ts';

const CASES = Object.keys(KINDS).flatMap((kind) => ['exact images', 'lookups'].map((mode) => [kind, mode]));

test.for(CASES)('pages and totals of %s equal find, with %s', async ([kind, mode]) => {
  const { db, client, open } = await scene();
  const create = (name) =>
    db.createCollection(name, { changeStreamPreAndPostImages: { enabled: mode === 'exact images' } });
  const numRuns = kind === 'queries that memory decides' ? 8 : 3;
  expect(await checkPages({ tailrace: await open(), client, create, kind, numRuns })).toBeGreaterThan(100);
});

test('pages and totals of every kind equal find on a server that is polled', async () => {
  const server = await startStandalone();
  onTestFinished(() => server.stop());
  const { db, client, open } = await scene(server.url());
  const tailrace = await open();
  for (const [at, kind] of Object.keys(KINDS).entries()) {
    const create = (name) => db.createCollection(name + at);
    expect(await checkPages({ tailrace, client, create, kind, numRuns: 1, transactions: false })).toBeGreaterThan(10);
  }
});
