import { startProgram } from '@tailrace/test-rig';
import { describe, expect, it } from 'vitest';
import { KINDS, scheduleOf } from '../src/faults/schedule.js';
import { report } from '../src/report.js';
import { Patience } from '../src/stage/patience.js';

describe('a schedule', () => {
  it('follows from its seed, and a longer one begins like a shorter', () => {
    expect(scheduleOf(7, 200).slice(0, 50)).toEqual(scheduleOf(7, 50));
    expect(scheduleOf(8, 50)).not.toEqual(scheduleOf(7, 50));
  });

  it('has every kind in its first 31 faults, or only those asked for', () => {
    const kindsIn = (schedule) => new Set(schedule.map(({ kind }) => kind));
    for (const seed of [1, 2, 3]) expect(kindsIn(scheduleOf(seed, 31))).toEqual(new Set(KINDS));
    expect(kindsIn(scheduleOf(1, 9, ['store-down']))).toEqual(new Set(['store-down']));
  });

  it('is printed with its seed and the logs when a run fails', () => {
    const plan = { seed: 7, schedule: scheduleOf(7, 2, ['primary-killed']), boundMs: 1 };
    const outcome = { problems: ['Stalled'], resumedMs: [5], evidence: undefined, directory: '/logs' };
    expect(report(plan, outcome).split('\n')).toEqual([
      'Schedule:',
      '  1. primary-killed',
      '> 2. primary-killed',
      '',
      'FAILED with --seed 7, after 1 of 2 faults:',
      'Stalled',
      'The logs are kept in /logs',
    ]);
  });

  it('refuses an unknown kind before it starts a server', async () => {
    await using main = startProgram(new URL('../dist/main.js', import.meta.url), { args: ['--kinds', 'meteor'] });
    expect(await main.exited).toMatchObject({ code: 2 });
    expect(main.stderr).toMatch(/--kinds.*primary-killed.*meteor/);
  });
});

describe('a wait', () => {
  it.each([
    ['stays false', () => false],
    ['never answers', () => new Promise<boolean>(() => {})],
  ])('is a stall if its condition %s', async (_, condition) => {
    const patience = new Patience(100, new AbortController().signal);
    await expect(patience.until('changes', condition)).rejects.toThrow('Stalled: waited 0.1 s for changes');
  });
});
