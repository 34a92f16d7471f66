import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { checkChoice, checkCount } from '@tailrace/core';
import { concurrency } from './scenarios/concurrency.js';
import { drain } from './scenarios/drain.js';
import { failover } from './scenarios/failover.js';
import { handover } from './scenarios/handover.js';
import { idle } from './scenarios/idle.js';
import { liveQueries } from './scenarios/live-queries.js';
import { scaleOut } from './scenarios/scale-out.js';
import type { Scenario } from './scenarios/scenario.js';
import { snapshotMemory } from './scenarios/snapshot-memory.js';
import { snapshot } from './scenarios/snapshot.js';
import { twoEnded } from './scenarios/two-ended.js';

const SCENARIOS: Record<string, Scenario> = {
  drain,
  concurrency,
  snapshot,
  'two-ended': twoEnded,
  'snapshot-memory': snapshotMemory,
  handover,
  'scale-out': scaleOut,
  'live-queries': liveQueries,
  failover,
  idle,
};
/** It takes ten minutes. */
const ONLY_BY_NAME = new Set(['idle']);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { count: { type: 'string', default: '200000' }, rounds: { type: 'string', default: '7' } },
});
const all = Object.keys(SCENARIOS);
const chosen =
  positionals.length > 0
    ? positionals.map((name) => checkChoice('A scenario', name, all))
    : all.filter((name) => !ONLY_BY_NAME.has(name));
const count = checkCount('--count', Number(values.count));
const rounds = checkCount('--rounds', Number(values.rounds));

console.log(`${availableParallelism()} cores (${cpus()[0]?.model}), Node ${process.version}`);
for (const name of chosen) {
  console.log();
  if (!(await SCENARIOS[name]!({ count, rounds }))) process.exitCode = 1;
}
