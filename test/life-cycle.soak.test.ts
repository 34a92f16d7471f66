import { fileURLToPath } from 'node:url';
import { startProgram, until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { scene } from './support/scene.ts';

test('1,000 rounds of subscribe and stop leave nothing, and the process ends by itself', async () => {
  const { url, cursors } = await scene();
  await using program = startProgram(fileURLToPath(new URL('support/rounds.js', import.meta.url)), { args: [url] });
  await until(() => program.lines.length > 0 || program.stderr, { timeout: 170_000 });
  await until(async () => (await cursors()).length === 0);
  program.send('go');
  expect(await program.exited).toMatchObject({ code: 0 });
  expect(program.lines).toEqual(['stopped, with 0 subscriptions and 0 listeners left']);
}, 180_000);
