// Node loads one build for both `import` and `require`. A loader that cannot require an ES module, and yet imports one,
// loads both.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freshProjects, INSTALLING, once } from './support/fresh-projects.ts';
import { install, pinned, programText, run } from './support/installing.ts';
import { NEST_11 } from './support/nest-projects.ts';

const { home, tarballs, shop } = freshProjects();

const project = once(async () => {
  const folder = await install(join(home, 'project'), [...NEST_11.packages, pinned('mongodb'), ...(await tarballs())]);
  writeFileSync(join(folder, 'main.mjs'), programText('both-builds.js'));
  return folder;
});

async function resultOf(name) {
  const args = ['--no-experimental-require-module', 'main.mjs', name, (await shop()).url];
  return JSON.parse(await run(await project(), process.execPath, ...args));
}

describe('with both builds in one process', INSTALLING, () => {
  test('each recognises the errors of both', async () => {
    expect(await resultOf('errors')).toEqual([true, true, true, true]);
  });

  test('a stack of layers from both takes a snapshot, resumes, backfills and offers its capabilities', async () => {
    const seen = ['snapshot 1', 'insert 2', 'insert 3', 'snapshot 2'];
    expect(await resultOf('stack')).toEqual({ hasCapability: true, seen });
  });

  test('a model and a bus of one build work on the Tailrace of the other', async () => {
    expect(await resultOf('models')).toEqual({ waitingForItself: 'INVALID_STATE', heard: [7, 7] });
  });

  test('they share their deadlines and their memory budget', async () => {
    expect(await resultOf('limits')).toEqual({ renewals: 1, hasOneBudget: true });
  });

  test("Nest's module and client take the decorators, tokens and records of the other", async () => {
    const message = { payload: 7, headers: { tenant: 'acme' } };
    expect(await resultOf('nest')).toEqual({ id: 1, message, status: 'up' });
  });
});
