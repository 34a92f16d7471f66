import { checkQuery } from '@tailrace/filter';
import { expect, test } from 'vitest';
import { Router } from '../src/router.ts';

test('a change concerns the queries that hold it or whose equalities it meets, and no others', () => {
  const router = new Router();
  const index = (name, where) => router.index(name, checkQuery({ where }).under(undefined).equalities);
  const leave = Array.from({ length: 1000 }, (_, user) => index(user, { tenant: 'one', user }));
  index('range', { total: { $gt: 5 } });
  router.setMember('key', 3, true);
  const affected = (document) => router.affected('key', document);

  // The first query found `tenant` as empty as `user`.
  expect(affected({ tenant: 'one', user: [7, 8] })).toEqual(new Set([0, 3, 7, 8, 'range']));
  expect(affected(undefined)).toEqual(new Set([3]));
  for (const each of leave) each();
  router.setMember('key', 3, false);
  expect(affected({ tenant: 'one', user: 7 })).toEqual(new Set(['range']));
});
