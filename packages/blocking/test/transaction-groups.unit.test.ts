import fc from 'fast-check';
import { expect, test } from 'vitest';
import { middleCutOf, TransactionGroups } from '../src/whole/transaction-groups.ts';

const at = (index) => String(index).padStart(4, '0');
const changeAt = (transactionId, index) => ({ id: index, transactionId, version: at(index), position: at(index) });
const itemOf = (...changes) => ({ kind: 'changes', changes, position: changes.at(-1).position });
const idsOf = (items) => items.map((item) => (item.kind === 'changes' ? item.changes.map(({ id }) => id) : item.kind));

function groupsWith(lookahead = Infinity) {
  const late = [];
  const groups = new TransactionGroups(at(0), {
    hasPassed: (position, version) => position >= version,
    lookahead: { changes: lookahead, bytes: Infinity },
    onLateChange: ({ id }) => late.push(id),
  });
  const add = (item, endOf) => {
    groups.add(item, () => 1);
    for (const transaction of groups.takeUnasked()) transaction.end = endOf(transaction.transactionId);
    return [...groups.take()];
  };
  return { add, late };
}

test('however transactions are mixed, the groups keep the order, part none, and are as short as can be', () => {
  const ids = fc.array(fc.constantFrom('a', 'b', 'c', 'd', 'e', undefined), { minLength: 1, maxLength: 20 });
  fc.assert(
    fc.property(ids, fc.nat(3), (transactionIds, slack) => {
      const { add } = groupsWith();
      const endOf = (id) => at(transactionIds.lastIndexOf(id) + slack);
      const items = transactionIds.flatMap((id, index) => add(itemOf(changeAt(id, index)), endOf));
      items.push(...add({ kind: 'changes', changes: [], position: at(99) }, endOf));
      const groups = items.map(({ changes }) => changes).filter((changes) => changes.length > 0);

      expect(groups.flat().map(({ id }) => id)).toEqual([...transactionIds.keys()]);
      const inGroups = groups.flatMap((group) => [
        ...new Set(group.flatMap(({ transactionId }) => transactionId ?? [])),
      ]);
      expect(inGroups).toEqual([...new Set(inGroups)]);
      for (const group of groups) expect(middleCutOf(group.map(({ transactionId }) => transactionId))).toBeUndefined();
      expect(items.at(-1).position).toBe(at(99));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('in a backlog a transaction goes ahead after the lookahead, and a change that comes later still is reported', () => {
  const { add, late } = groupsWith(2);
  const taken = ['a', undefined, undefined, undefined, 'a'].map((id, index) =>
    idsOf(add(itemOf(changeAt(id, index)), () => at(999))),
  );
  expect([taken, late]).toEqual([[[], [], [], [[0], [1], [2], [3]], []], [4]]);
});

test('rows do not count as lookahead, since they come while the stream stands still', () => {
  const { add } = groupsWith(2);
  const rows = [1, 2, 3, 4].map((index) => ({ ...changeAt(undefined, index), type: 'snapshot' }));
  expect([changeAt('a', 0), ...rows].flatMap((change) => add(itemOf(change), () => at(999)))).toEqual([]);
});

test('a barrier inside a transaction follows it, and only then does the position move', () => {
  const { add } = groupsWith();
  const items = [itemOf(changeAt('a', 1)), { kind: 'gap', position: at(2) }, itemOf(changeAt('a', 3))].flatMap((item) =>
    add(item, () => at(3)),
  );
  expect([idsOf(items), items.map(({ position }) => position)]).toEqual([
    [[1, 3], 'gap'],
    [at(0), at(3)],
  ]);
});

test('a failing batch is cut as near its middle as its transactions allow', () => {
  expect([middleCutOf([undefined, 'a', 'b', 'a', 'c', 'c']), middleCutOf([undefined, undefined])]).toEqual([4, 1]);
});
