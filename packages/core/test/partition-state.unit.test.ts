import { expect, test } from 'vitest';
import { Work } from '../src/delivery/work.ts';
import { hasReader, mayDeliver, nextPartitionState, STANDBY } from '../src/life-cycle/partition-state.ts';
import { isListed, statusOf } from '../src/life-cycle/status.ts';
import { nextStep, partitionIn } from '../src/life-cycle/subscription-state.ts';
import { simulatedSubscription } from './support/simulated-subscription.ts';

const SEEDS = 150;
const STEPS = 120;
const INDEXES = [0, 1, 2];

/** Calls `check` after each event of each seed's schedule. It gives what is wrong, if anything is. */
function simulate(check) {
  const problems = [];
  for (let seed = 1; seed <= SEEDS && problems.length === 0; seed++) {
    const events = [];
    const subscription = simulatedSubscription(seed * 7919, (event, before, world) => {
      events.push(`${event.type} ${event.partition ?? ''}`);
      const problem = check(event, before, world);
      if (problem) problems.push({ seed, problem, lastEvents: events.slice(-8) });
    });
    for (let step = 0; step < STEPS; step++) subscription.step();
    subscription.stop();
    for (let step = 0; step < 1000 && !subscription.world.state.isClosed; step++) subscription.step();
    if (!subscription.world.state.isClosed) problems.push({ seed, problem: 'a stop did not close it' });
  }
  return problems.slice(0, 1);
}

function frozen(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  for (const field of Object.values(value)) frozen(field);
  return Object.freeze(value);
}

test('a partition takes every transition of its diagram, and no other', () => {
  const reading = ['opening', 'snapshot', 'live', 'retrying'];
  const ends = ['stopped', 'failed'];
  const diagram = {
    standby: ['opening', 'paused', ...ends],
    opening: ['snapshot', 'live', 'retrying', 'handing-over', 'standby'],
    snapshot: ['live', 'retrying', 'handing-over', 'standby'],
    live: ['retrying', 'handing-over', 'standby'],
    retrying: [...reading.slice(0, 3), 'handing-over', 'standby'],
    'handing-over': ['standby', 'paused'],
    // A claim that was under way at the pause still gives a reader, which is revoked at once.
    paused: ['standby', 'opening', ...ends],
  };
  const taken = new Set();
  simulate((_, before, { state }) => {
    frozen(state);
    for (const index of INDEXES) {
      const [from, to] = [before, state].map((each) => partitionIn(each, index).name);
      if (from !== to) taken.add(`${from} → ${to}`);
    }
  });
  const drawn = Object.entries(diagram).flatMap(([from, targets]) => targets.map((to) => `${from} → ${to}`));
  expect(taken).toEqual(new Set(drawn));
});

test("a partition's state says what its reader is really doing", () => {
  const expectedName = ({ stage, retries, isReopening }) => (retries.size > 0 || isReopening ? 'retrying' : stage);
  const problems = simulate((event, _, { state, readers }) => {
    for (const index of INDEXES) {
      const partition = partitionIn(state, index);
      const reader = readers.get(index);
      if (hasReader(partition) !== (reader !== undefined)) return `partition ${index} is ${partition.name}`;
      if (!reader) continue;
      if (reader.isRevoked && mayDeliver(partition)) return `partition ${index} may deliver after it was revoked`;
      // A pause comes just before the revocation.
      if (reader.isRevoked || state.isPaused) continue;
      if (partition.name !== expectedName(reader)) return `partition ${index} is ${partition.name} after ${event.type}`;
    }
    return undefined;
  });
  expect(problems).toEqual([]);
});

test('a subscription never has two runs, starts one only when it is wanted, and closes only without one', () => {
  const problems = simulate(({ type }, before, { state, runs, resets, readers }) => {
    if (runs > 1) return 'two runs';
    if (before.isClosed && nextStep(state) !== 'wait') return 'it acts after it has closed';
    if (type === 'closed' && (runs > 0 || readers.size > 0)) return 'closed with a run';
    if (type === 'closed' && resets > 0 && !state.error) return 'stopped during a reset';
    const isWanted = state.isPrepared && state.isStarted && !state.isPaused && !state.isStopping && resets === 0;
    if (type === 'run-started' && !isWanted) return 'an unwanted run';
    if (runs === 0 && isWanted && nextStep(state) !== 'start-run') return 'a wanted run does not start';
    if (runs === 1 && !isWanted && nextStep(state) !== 'drain-run') return 'an unwanted run is not drained';
    return undefined;
  });
  expect(problems).toEqual([]);
});

test('the status is live only while every listed partition is, and gives a reason for every other open state', () => {
  const seen = new Set();
  const problems = simulate((_event, _before, { state, readers }) => {
    const listed = INDEXES.filter((index) => isListed(state, index));
    const progress = listed.map((index) => ({ index, position: 'p', time: new Date(0), work: new Work() }));
    const status = statusOf('job', state, progress, 0);
    seen.add(status.state);
    const isFlowing = ({ stage, retries, isReopening }) => stage === 'live' && retries.size === 0 && !isReopening;
    const own = listed.flatMap((index) => readers.get(index) ?? []).filter(({ isRevoked }) => !isRevoked);
    if (status.state === 'live' && !own.every(isFlowing)) return 'live with a partition that is not';
    const needsReason = !['live', 'catching-up', 'stopped'].includes(status.state);
    return needsReason && !status.reason ? `${status.state} without a reason` : undefined;
  });
  expect(problems).toEqual([]);
  const all = ['starting', 'standby', 'catching-up', 'live', 'retrying', 'reconnecting', 'paused', 'stopped', 'failed'];
  expect(seen).toEqual(new Set(all));
});

test('a source may report that it has opened before it gives its reader', () => {
  const events = [{ type: 'opened', position: 'p' }, { type: 'acquired' }];
  expect(events.reduce(nextPartitionState, STANDBY)).toEqual({ name: 'live' });
});

test('a paused snapshot keeps its progress, and a resume forgets it', () => {
  const progress = { rows: 5, total: 9, rate: 1 };
  const paused = [
    { type: 'acquired' },
    { type: 'snapshot-started' },
    { type: 'pause' },
    { type: 'snapshot-progress', progress },
    { type: 'released', isPaused: true },
  ].reduce(nextPartitionState, STANDBY);
  expect(paused).toEqual({ name: 'paused', last: { name: 'snapshot', progress } });
  expect(nextPartitionState(paused, { type: 'resume' })).toEqual(STANDBY);
});
