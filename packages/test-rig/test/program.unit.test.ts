import { startProgram } from '@tailrace/test-rig';
import { expect, onTestFinished, test, vi } from 'vitest';

const echo = new URL('fixtures/echo.js', import.meta.url);

test('a program gets its arguments and environment, but not an inherited MONGODB_URI', async () => {
  vi.stubEnv('MONGODB_URI', 'mongodb://127.0.0.1/precious');
  onTestFinished(() => void vi.unstubAllEnvs());
  await using program = startProgram(echo, { args: ['a b'], env: { WORD: 'hello' } });
  expect(JSON.parse(await program.waitForLine('args'))).toEqual({ args: ['a b'], word: 'hello' });
});

test('a program answers a line, and reports the signal that ended it', async () => {
  await using program = startProgram(echo);
  program.send('ping');
  expect(await program.waitForLine((line) => line.startsWith('heard'))).toBe('heard ping');
  program.kill('SIGTERM');
  expect(await program.exited).toEqual({ code: null, signal: 'SIGTERM' });
});

test('all that a program wrote before kill -9 is in its lines once it has exited', async () => {
  await using program = startProgram(echo);
  program.send('flood');
  expect(await program.exited).toEqual({ code: null, signal: 'SIGKILL' });
  expect(program.lines).toHaveLength(50_001);
});

test('waiting for a line fails with the standard error of a program that ends first', async () => {
  await using program = startProgram(echo);
  program.send('fail');
  await expect(program.waitForLine('never')).rejects.toThrow(/ended without a line[^]*asked to fail/);
  expect(await program.exited).toEqual({ code: 1, signal: null });
});
