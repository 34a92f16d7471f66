import { expect, it } from 'vitest';
import { backfillsIn } from '../dist/check/backfill-coverage.js';
import { check } from '../dist/check/check.js';
import { messagingIn } from '../dist/check/message-coverage.js';
import { sharingIn } from '../dist/check/sharing.js';
import { differencesOf } from '../dist/check/sync.js';
import { scheduleOf } from '../dist/faults/schedule.js';
import { report } from '../dist/report.js';
import { torture } from '../dist/torture.js';

const SEED = 1;
const LONG = { timeout: 900_000 };

async function survive(mode, kinds) {
  // With `everyone`, a kill of PostgreSQL also kills a consumer, and starts another while PostgreSQL is down.
  const schedule = scheduleOf(mode, SEED, kinds.length, kinds).map((fault) =>
    fault.kind === 'postgres-killed' ? { ...fault, everyone: true } : fault,
  );
  // Other tests share the machine.
  const plan = { mode, seed: SEED, schedule, boundMs: 120_000 };
  const outcome = await torture(plan, () => {});
  expect(report(plan, outcome)).toMatch(new RegExp(`PASSED with .*: ${kinds.length} faults`));
  return outcome.evidence!;
}

const rulesBroken = (evidence, planted) => [...new Set(check({ ...evidence, ...planted }).map(({ rule }) => rule))];
const isOfLog = (entry) => entry.type === 'handled' && entry.by === 'log';
/** `parking` may refuse a key that ends in 0, and a loss of the store then excuses its row. */
const isUntouchedRowOf = (backfill) => (entry) =>
  entry.type === 'row' && entry.backfill === backfill && /^kept-.*[^0]$/.test(entry.key);

/** The journal, as if one subscription had never got the write that `lost` records. */
const without = (journal, lost) =>
  journal.filter(
    (entry) => entry.type === 'row' || entry.by !== lost.by || entry.key !== lost.key || entry.step !== lost.step,
  );

/** A change that is taken away would also put the rows of its key out of place. */
const withoutRowsOfLog = (journal) => journal.filter((entry) => entry.by !== 'log' || entry.type === 'handled');

/** The run has committed, aborted and answered, and the checker would notice a message that was lost or not committed. */
function expectMessagingChecked(evidence) {
  const { journal } = evidence;
  const { plain, inTransactions, aborted, answered } = messagingIn(evidence);
  expect(Math.min(plain, inTransactions, aborted, answered)).toBeGreaterThan(0);

  const heard = journal.findLast(({ type }) => type === 'heard');
  const withoutHeard = journal.filter(({ type, step }) => type !== 'heard' || step !== heard.step);
  expect(rulesBroken(evidence, { journal: withoutHeard })).toEqual(['lost']);
  const { key, step, id } = journal.find(({ outcome }) => outcome === 'aborted');
  expect(rulesBroken(evidence, { journal: [...journal, { ...heard, key, step, id }] })).toEqual(['uncommitted']);
}

it('loses nothing under a short schedule, and would have noticed', LONG, async () => {
  const evidence = await survive('replica-set', [
    'primary-rolled-back',
    'sockets-cut',
    'sockets-silenced',
    // The seed puts it last. A later kill of a MongoDB server would end the cursors of the consumer that it kills.
    'postgres-killed',
    'consumer-frozen',
    'store-down',
    'store-lost',
    'copy-rebuilt',
    'history-lost',
  ]);

  const { journal } = evidence;
  const withoutBackfills = withoutRowsOfLog(journal);
  const second = journal.find((entry) => isOfLog(entry) && entry.step === 2);
  expect(rulesBroken(evidence, { journal: without(withoutBackfills, second) })).toEqual(['lost']);
  expect(rulesBroken(evidence, { journal: [second, ...without(withoutBackfills, second)] })).toEqual(['reordered']);

  const ofTenant = journal.find((entry) => entry.type === 'handled' && entry.by === 'latest-1' && entry.step === 2);
  const older = journal.with(journal.indexOf(ofTenant), { ...ofTenant, image: { step: 1 } });
  expect(rulesBroken(evidence, { journal: older })).toContain('stale');
  const bulk = journal.find(
    (entry) => entry.type === 'handled' && entry.by === 'stalling' && entry.key.startsWith('bulk-'),
  );
  expect(rulesBroken(evidence, { journal: without(journal, bulk) })).toEqual(['lost']);
  expect(sharingIn(journal).mostMembers).toBeGreaterThanOrEqual(10);

  const done = journal.find(
    (entry) =>
      entry.type === 'backfill-reported' &&
      entry.state === 'done' &&
      entry.by !== 'counter' &&
      journal.some(isUntouchedRowOf(entry.backfill)),
  );
  const row = journal.find(isUntouchedRowOf(done.backfill));
  const withoutRow = journal.filter((entry) => entry.backfill !== row.backfill || entry.key !== row.key);
  expect(rulesBroken(evidence, { journal: withoutRow })).toEqual(['incomplete']);
  expect(backfillsIn(evidence).faultsDuring).toBeGreaterThan(0);

  const last = journal.findLast(isOfLog);
  expect(rulesBroken(evidence, { journal: [...withoutBackfills, last] })).toEqual(['reordered']);
  expect(
    rulesBroken(evidence, { journal: [...withoutBackfills, { ...last, run: 'next', fence: last.fence + 1 }] }),
  ).toEqual(['repeated']);
  expect(journal).toContainEqual(expect.objectContaining({ type: 'sync-rejected' }));
  const { sync } = evidence;
  const reviewed = sync.table.find(({ reviews }) => reviews.length > 0);
  const table = sync.table.with(sync.table.indexOf(reviewed), { ...reviewed, reviews: [] });
  expect(rulesBroken(evidence, { sync: { ...sync, table } })).toEqual(['diverged']);
  const behind = { time: 0, differences: differencesOf({ ...sync, table }) };
  const comparisons = [behind, behind, ...sync.comparisons];
  expect(rulesBroken(evidence, { sync: { ...sync, comparisons } })).toEqual(['lost']);

  expectMessagingChecked(evidence);
  expect(messagingIn(evidence).recovered).toBeGreaterThan(0);

  // The killed consumer's cursors were found on the servers, and traced to it.
  const { cursors } = evidence.leftovers;
  expect(cursors.length).toBeGreaterThan(0);
  const ofLiveConsumer = cursors.map((cursor) => ({ ...cursor, owner: 'alive' }));
  expect(rulesBroken(evidence, { leftovers: { ...evidence.leftovers, cursors: ofLiveConsumer } })).toEqual([
    'left-open',
  ]);
});

it('loses nothing on a sharded cluster, and would have noticed', LONG, async () => {
  const evidence = await survive('sharded', ['router-killed', 'primary-killed', 'chunk-moved', 'resharded']);

  const { journal } = evidence;
  const departure = journal.find((entry) => isOfLog(entry) && entry.step < 0);
  expect(rulesBroken(evidence, { journal: without(withoutRowsOfLog(journal), departure) })).toEqual(['lost']);
  expectMessagingChecked(evidence);
});
