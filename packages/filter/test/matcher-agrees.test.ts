import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileMatcher } from '../src/index.js';
import { anyDocument, collation, runs, SEED, where } from './support/arbitraries.js';
import { collectionWith, idsOf, useDatabase } from './support/server.js';

useDatabase();

test('the matcher agrees with find wherever it is sure, and it mostly is', async () => {
  const written = fc.sample(anyDocument, { seed: SEED, numRuns: 400 }).map((fields, _id) => ({ _id, ...fields }));
  const collection = await collectionWith(written);
  const decoded = await collection.find().toArray();
  const tally = { true: 0, false: 0, undefined: 0 };

  await fc.assert(
    fc.asyncProperty(where, collation, async (where, collation) => {
      const found = await idsOf(collection, where, collation);
      const matches = compileMatcher(where, collation);
      const wrong = decoded.filter((document) => {
        const verdict = matches(document);
        tally[`${verdict}`]++;
        return verdict === !found.has(document._id);
      });
      const examples = wrong.slice(0, 3).map(({ _id }) => ({ found: found.has(_id), document: written[_id] }));
      expect(examples).toEqual([]);
    }),
    { seed: SEED, numRuns: runs(1500) },
  );

  const total = tally.true + tally.false + tally.undefined;
  expect(tally.undefined / total).toBeLessThan(0.15);
  expect(tally.true / total).toBeGreaterThan(0.1);
});
