import { expect, it } from 'vitest';
import { check } from '../dist/check/check.js';
import { scheduleOf } from '../dist/faults/schedule.js';
import { report } from '../dist/report.js';
import { torture } from '../dist/torture.js';

const SEED = 1;

it('loses nothing under a short schedule, and would have noticed', { timeout: 600_000 }, async () => {
  const kinds = [
    'primary-rolled-back',
    'sockets-cut',
    'sockets-silenced',
    'consumer-killed',
    'consumer-frozen',
    'store-down',
    'copy-rebuilt',
    'oplog-rolled',
  ] as const;
  // Other tests share the machine.
  const plan = { seed: SEED, schedule: scheduleOf(SEED, kinds.length, kinds), boundMs: 90_000 };
  const outcome = await torture(plan, () => {});
  expect(report(plan, outcome)).toContain(`PASSED with --seed ${SEED}: 8 faults`);

  const evidence = outcome.evidence!;
  const second = evidence.journal.find((entry) => entry.type === 'handled' && entry.by === 'log' && entry.step === 2)!;
  const others = evidence.journal.filter((entry) => JSON.stringify(entry) !== JSON.stringify(second));
  const rulesBroken = (journal) => check({ ...evidence, journal }).map(({ rule }) => rule);
  expect(rulesBroken(others)).toEqual(['lost']);
  expect(rulesBroken([second, ...others])).toEqual(['reordered']);
});
