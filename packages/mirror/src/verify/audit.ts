import { AbortScope } from '@tailrace/core/internal';
import type { Key } from '../bson/key.js';
import { resolveConflicts } from '../conflicts/resolve.js';
import type { CompareSettings } from '../options.js';
import { checkPair, missingSource, refuseToEmpty, requireSameSource } from '../pair/check-pair.js';
import { readFacts } from '../pair/facts.js';
import type { Pair } from '../pair/pair.js';
import { PRIMARY, type Side } from '../pair/side.js';
import { rewrite, type RewriteContext } from '../write/rewrite.js';
import { compare, type Mismatch } from './compare.js';
import { Referee, type Subject } from './referee.js';
import { Tally, type Report } from './report.js';
import { survey } from './survey.js';

export type Mode = 'verify' | 'repair';

/** Each group of suspects costs one wait for the mirror, and is all that is held in memory. */
const GROUP_KEYS = 50_000;
const GROUP_BYTES = 8 * 1024 * 1024;
const REPAIR_ROUNDS = 3;

/** Finds the differences between the two sides, and in `repair` mode rewrites them. */
export async function audit(mode: Mode, subject: Subject, settings: CompareSettings): Promise<Report> {
  using scope = new AbortScope(settings.signal);
  const { signal } = scope;
  const { pair } = subject;
  const ofSource = await checkPair(pair, signal);
  if (ofSource.kind === 'missing' && (await readFacts(pair.target, signal)).kind === 'missing') {
    throw await missingSource(pair.source, 'there is nothing to compare', signal);
  }
  if (mode === 'repair') await refuseToEmpty(pair, ofSource, signal);

  const referee = new Referee(subject, signal);
  const tally = new Tally(pair.source.driver);
  const advance = await progressOf(pair, settings, signal);
  const context = { pair, signal, beforeDelete: () => requireSameSource(pair.source, ofSource, signal) };
  const group = new Set<Key>();
  let groupBytes = 0;

  async function settleGroup(): Promise<void> {
    const { real, changing } = await referee.rule([...group]);
    group.clear();
    groupBytes = 0;
    tally.changing += changing.length;
    for (const { kind, key } of real) tally.add(kind, key);
    if (mode !== 'repair') return;
    const { left, conflict } = await repairAll(context, referee, real);
    tally.repaired += real.length - left;
    tally.conflict ??= conflict;
  }

  for await (const { side, rows, suspects } of survey(pair, signal)) {
    if (side === 'source') tally.checked += rows;
    for (const key of suspects) {
      group.add(key);
      groupBytes += key.length;
    }
    advance(rows);
    if (group.size >= GROUP_KEYS || groupBytes >= GROUP_BYTES) await settleGroup();
  }
  await settleGroup();
  return tally.report(referee.mirror);
}

/**
 * Gives the number that still differ. A check follows every write, because no condition can see all: the mirror's
 * delete of a missing document leaves the target just as it was read.
 */
async function repairAll(context: RewriteContext, referee: Referee, found: readonly Mismatch[]) {
  const { pair, signal } = context;
  const keysOf = (mismatches: readonly Mismatch[]) => mismatches.map(({ key }) => key);
  let left = found;
  let conflict: string | undefined;
  for (let round = 0; round < REPAIR_ROUNDS && left.length > 0; round++) {
    const { refused } = await rewrite(context, keysOf(left));
    conflict = await resolveConflicts(context, refused.keys());
    const { real, changing } = await referee.rule(keysOf(await compare(pair, keysOf(left), signal)));
    left = referee.mirror === 'running' ? real : [...real, ...changing];
  }
  return { left: left.length, conflict };
}

async function progressOf({ source, target }: Pair, { onProgress }: CompareSettings, signal: AbortSignal) {
  if (!onProgress) return () => {};
  const count = (side: Side) => side.ask((collection) => collection.estimatedDocumentCount(PRIMARY), signal);
  const estimate = Number(await count(source)) + Number(await count(target));
  const began = performance.now();
  let rows = 0;
  return (more: number) => {
    rows += more;
    onProgress({ rows, total: Math.max(estimate, rows), rate: (1000 * rows) / (performance.now() - began) });
  };
}
