import { virtualTime } from './virtual-time.ts';
import { world } from './world.ts';

export const SMALL = { ids: ['job'], partitions: 3, ttl: 100, heartbeat: 40, tickMs: 60 };
/** Saves go in batches, and the ids are so long that each member keeps its list of them apart from its heartbeat. */
export const BATCHED = { ...SMALL, ids: ['a', 'b'].map((id) => id.repeat(4200)), partitions: 2, batches: true };
export const DEFAULTS = { ttl: 10_000, heartbeat: 1000, tickMs: 10_000, quietEvery: 10_000 };

/** What must hold once the faults are over. */
export function unsettled({ processes, checkpoints }, { ids, partitions, tickMs }, now) {
  const loads = processes.map(({ readers }) => readers.size);
  const keys = processes.flatMap(({ readers }) => Array.from(readers, ({ key }) => key));
  const all = ids.length * partitions;
  return [
    keys.length === all && new Set(keys).size === all ? [] : 'not every partition has one owner',
    Math.max(...loads) - Math.min(...loads) <= 1 ? [] : 'the load is uneven',
    [...checkpoints.values()].every(({ position }) => position >= now / tickMs - 3) ? [] : 'a position is stuck',
  ].flat();
}

/** Runs the schedule of faults that the seed gives, and reports what went wrong. */
export async function play(seed, settings, more = []) {
  using time = virtualTime(seed);
  const { ttl } = settings;
  const pods = world(time, settings);
  const pick = (list) => list[Math.floor(time.random() * list.length)];
  const faults = {
    start: () => pods.start(),
    stop: (process) => process.stop(),
    crash: (process) => process.crash(),
    freeze: (process) => (process.frozenUntil = time.now + time.random() * 3 * ttl),
    'flaky store': (process) => (process.faultsUntil = time.now + time.random() * 2 * ttl),
    'store down': () => pods.processes.forEach((process) => (process.downUntil = time.now + time.random() * 2 * ttl)),
    'clock jump': () => (time.skew += (time.random() - 0.5) * 7_200_000),
  };
  const schedule = [];
  pods.start();
  pods.start();
  for (let step = 0; step < 6; step++) {
    await time.advance(Math.floor(time.random() * ttl));
    const fault = pick([...Object.keys(faults), 'freeze', 'flaky store', ...more]);
    schedule.push(`${time.now}: ${fault}`);
    (faults[fault] ?? pods.loseRecords)(pick(pods.processes));
    if (pods.processes.length === 0) pods.start();
  }
  // The longest fault, then as long as it takes to settle, within reason.
  await time.advance(3.5 * ttl);
  for (let wait = 0; wait < 30 && unsettled(pods, settings, time.now).length > 0; wait++) await time.advance(ttl);
  const problems = [...pods.violations, ...unsettled(pods, settings, time.now)];
  const expulsions = pods.processes.reduce((sum, process) => sum + process.expulsions, 0);
  return { problems: problems.length > 0 ? [{ seed, schedule, problems }] : [], expulsions };
}
