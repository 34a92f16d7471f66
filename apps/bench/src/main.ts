import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { checkChoice, checkCount } from '@tailrace/core/internal';
import { backfill } from './scenarios/backfill.js';
import { concurrency } from './scenarios/concurrency.js';
import { deadLetters } from './scenarios/dead-letters.js';
import { delay } from './scenarios/delay.js';
import { drain } from './scenarios/drain.js';
import { failover } from './scenarios/failover.js';
import { handover } from './scenarios/handover.js';
import { idleWrites } from './scenarios/idle-writes.js';
import { idle } from './scenarios/idle.js';
import { livePages } from './scenarios/live-pages.js';
import { liveQueries } from './scenarios/live-queries.js';
import { manyDatabases, manySubscriptions } from './scenarios/many-subscriptions.js';
import { memory } from './scenarios/memory.js';
import { messageBacklog } from './scenarios/message-backlog.js';
import { roundTrip, roundTripBesideBacklog } from './scenarios/round-trip.js';
import { scaleOut } from './scenarios/scale-out.js';
import type { Scenario } from './scenarios/scenario.js';
import { shapes } from './scenarios/shapes.js';
import { shardedDrain } from './scenarios/sharded-drain.js';
import { snapshot } from './scenarios/snapshot.js';
import { stalledMember } from './scenarios/stalled-member.js';
import { syncBacklog } from './scenarios/sync-backlog.js';
import { syncLoad } from './scenarios/sync-load.js';
import { syncMemory } from './scenarios/sync-memory.js';
import { twoEnded } from './scenarios/two-ended.js';

const SCENARIOS: Record<string, Scenario> = {
  drain,
  'sharded-drain': shardedDrain,
  shapes,
  delay,
  'many-subscriptions': manySubscriptions,
  'many-databases': manyDatabases,
  concurrency,
  'dead-letters': deadLetters,
  snapshot,
  backfill,
  'two-ended': twoEnded,
  'sync-load': syncLoad,
  'sync-backlog': syncBacklog,
  'sync-memory': syncMemory,
  'round-trip': roundTrip,
  'round-trip-beside-backlog': roundTripBesideBacklog,
  'message-backlog': messageBacklog,
  memory,
  'stalled-member': stalledMember,
  'idle-writes': idleWrites,
  handover,
  'scale-out': scaleOut,
  'live-queries': liveQueries,
  'live-pages': livePages,
  failover,
  idle,
};
/** These run only when they are named. `idle` takes ten minutes. */
const ONLY_BY_NAME = new Set(['idle']);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '200000' },
    rounds: { type: 'string', default: '5' },
    chart: { type: 'string' },
  },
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
  if (!(await SCENARIOS[name]!({ count, rounds, chart: values.chart }))) process.exitCode = 1;
}
