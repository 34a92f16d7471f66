import { expect, it } from 'vitest';
import { check } from '../dist/check/check.js';
import { sharingIn } from '../dist/check/sharing.js';
import { scheduleOf } from '../dist/faults/schedule.js';
import { report } from '../dist/report.js';
import { torture } from '../dist/torture.js';

const SEED = 1;
const LONG = { timeout: 900_000 };

async function survive(mode, kinds) {
  // Other tests share the machine.
  const plan = { mode, seed: SEED, schedule: scheduleOf(mode, SEED, kinds.length, kinds), boundMs: 120_000 };
  const outcome = await torture(plan, () => {});
  expect(report(plan, outcome)).toMatch(new RegExp(`PASSED with .*: ${kinds.length} faults`));
  return outcome.evidence!;
}

const rulesBroken = (evidence, planted) => [...new Set(check({ ...evidence, ...planted }).map(({ rule }) => rule))];
const isOfLog = (entry) => entry.type === 'handled' && entry.by === 'log';

/** The journal, as if one subscription had never got the write that `lost` records. */
const without = (journal, lost) =>
  journal.filter((entry) => entry.by !== lost.by || entry.key !== lost.key || entry.step !== lost.step);

it('loses nothing under a short schedule, and would have noticed', LONG, async () => {
  const evidence = await survive('replica-set', [
    'primary-rolled-back',
    'sockets-cut',
    'sockets-silenced',
    'consumer-killed',
    'consumer-frozen',
    'store-down',
    'store-lost',
    'copy-rebuilt',
    'history-lost',
  ]);

  const { journal } = evidence;
  const second = journal.find((entry) => isOfLog(entry) && entry.step === 2);
  expect(rulesBroken(evidence, { journal: without(journal, second) })).toEqual(['lost']);
  expect(rulesBroken(evidence, { journal: [second, ...without(journal, second)] })).toEqual(['reordered']);

  const ofTenant = journal.find((entry) => entry.by === 'latest-1' && entry.step === 2);
  const older = journal.with(journal.indexOf(ofTenant), { ...ofTenant, image: { step: 1 } });
  expect(rulesBroken(evidence, { journal: older })).toContain('stale');
  const bulk = journal.find((entry) => entry.by === 'stalling' && entry.key.startsWith('bulk-'));
  expect(rulesBroken(evidence, { journal: without(journal, bulk) })).toEqual(['lost']);
  expect(sharingIn(journal).mostMembers).toBeGreaterThanOrEqual(10);

  const last = journal.findLast(isOfLog);
  expect(rulesBroken(evidence, { journal: [...journal, last] })).toEqual(['reordered']);
  expect(rulesBroken(evidence, { journal: [...journal, { ...last, run: 'next', fence: last.fence + 1 }] })).toEqual([
    'repeated',
  ]);
  // The killed consumer's cursors were found on the servers, and traced to it.
  const { cursors } = evidence.leftovers;
  expect(cursors.length).toBeGreaterThan(0);
  expect(rulesBroken(evidence, { killed: [] })).toEqual(['left-open']);
});

it('loses nothing on a sharded cluster, and would have noticed', LONG, async () => {
  const evidence = await survive('sharded', ['router-killed', 'primary-killed', 'chunk-moved', 'resharded']);

  const { journal } = evidence;
  const departure = journal.find((entry) => isOfLog(entry) && entry.step < 0);
  expect(rulesBroken(evidence, { journal: without(journal, departure) })).toEqual(['lost']);
});
