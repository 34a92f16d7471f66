import { expect, onTestFinished, test } from 'vitest';
import { planOf } from '../src/options.ts';
import { rowKey } from '../src/result/row.ts';
import { Router } from '../src/router.ts';
import { SharedQuery } from '../src/shared-query.ts';

test('a document that moves to another shard during a fetch is not lost when its insert comes before its delete', async () => {
  const document = { _id: 1, region: 'north' };
  const write = { key: rowKey('orders', 1), version: '2', bytes: 1 };
  const answers = [
    { documents: [], version: '1' },
    { documents: [document], version: '2' },
  ];
  const query = new SharedQuery(planOf({ collection: 'orders', where: { region: 'north' } }), {
    router: new Router(),
    fetching: new Set(),
    notify() {},
    feed: { capability() {} },
    polls: () => false,
    async fetch(_plan, _limit, _caller, onBegin) {
      onBegin();
      await Promise.resolve();
      query.accept({ ...write, document, ambiguous: false });
      query.accept({ ...write, document: undefined, ambiguous: true });
      return answers.shift();
    },
  });
  onTestFinished(() => query.finish({}));
  await expect.poll(() => query.rows().map((row) => row.document)).toEqual([document]);
});
