import { expect, test } from 'vitest';
import { cursorsOf } from '../src/operations/cursors.js';
import { catchingUpNote, cursorLines } from '../src/output/cursor-lines.js';

const on = (index, id, role, members, instance = 'a') => ({
  index,
  owner: 'web:7',
  cursor: { id, role, members, instance },
});
const partitions = [
  on(0, undefined, 'catch-up', 0),
  on(1, 4, 'catch-up', 2),
  on(2, 4, 'catch-up', 2),
  on(3, 1, 'head', 9),
];

test('the note names the partitions that are behind', () => {
  expect(catchingUpNote(partitions)).toBe('stalled (partition 0), catching up (partitions 1,2)');
  expect([catchingUpNote([partitions[1]]), catchingUpNote([partitions[3]])]).toEqual(['catching up', '']);
});

test('two instances in one process keep their cursors apart, though the ids are equal', () => {
  const other = { id: 'other', partitions: [on(0, 1, 'own', 1, 'b')] };
  expect(cursorLines(cursorsOf([other, { id: 'job', partitions }]))).toEqual([
    'PROCESS  CURSOR  ROLE      MEMBERS  SUBSCRIPTIONS',
    'web:7    1       head      9        job',
    'web:7    4       catch-up  2        job',
    'web:7    -       stalled   -        job',
    'web:7    1       own       1        other',
  ]);
});
