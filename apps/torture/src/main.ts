import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { checkChoice, checkCount, messageOf, parseDuration } from '@tailrace/core/internal';
import { kindsOf, scheduleOf } from './faults/schedule.js';
import { SLOWDOWN } from './settings.js';
import type { Plan } from './plan.js';
import { report } from './report.js';
import { torture } from './torture.js';

const USAGE =
  'Usage: npm run torture -- [--sharded] [--seed NUMBER] [--faults COUNT] [--kinds KIND,KIND] [--bound DURATION] [--time DURATION] [--keep]';
const BOUND_MS = 30_000;

function planOf(args: string[]): Plan {
  const { values } = parseArgs({
    args,
    options: {
      sharded: { type: 'boolean', default: false },
      seed: { type: 'string', default: String(randomInt(1, 1_000_000)) },
      faults: { type: 'string', default: '200' },
      kinds: { type: 'string' },
      bound: { type: 'string' },
      time: { type: 'string' },
      keep: { type: 'boolean', default: false },
    },
  });
  const mode = values.sharded ? 'sharded' : 'replica-set';
  const seed = checkCount('--seed', Number(values.seed));
  const kinds = values.kinds?.split(',').map((kind) => checkChoice('Each of --kinds', kind, kindsOf(mode)));
  const schedule = scheduleOf(mode, seed, checkCount('--faults', Number(values.faults)), kinds);
  const timeMs = values.time === undefined ? Infinity : parseDuration('--time', values.time);
  const boundMs = parseDuration('--bound', values.bound ?? BOUND_MS * SLOWDOWN[mode]);
  return { mode, seed, schedule, timeMs, boundMs, keep: values.keep };
}

let plan: Plan;
try {
  plan = planOf(process.argv.slice(2));
} catch (error) {
  console.error(`${messageOf(error)}\n${USAGE}`);
  process.exit(2);
}

const outcome = await torture(plan, console.log);
console.log(`\n${report(plan, outcome)}`);
if (outcome.problems.length > 0) process.exitCode = 1;
