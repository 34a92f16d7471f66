import { waitAtMost } from '@tailrace/core/internal';
import { CommanderError } from 'commander';
import { failureOf } from './output/failure.js';
import { openStderr } from './process/stderr.js';
import { createProgram } from './program.js';

/** The wait for standard error is limited, because it may be the same stalled pipe as standard output. */
const FLUSH_MS = 500;

/** Runs a command and ends the process. */
export async function main(args: readonly string[]): Promise<never> {
  const stderr = openStderr();
  // Each write gets its own error in its callback. Without this listener, Node would also throw it.
  process.stdout.on('error', () => {});

  let exitCode = 0;
  try {
    await createProgram(stderr, (code) => (exitCode = code)).parseAsync(args, { from: 'user' });
  } catch (error) {
    const failure = failureOf(error, args[0]);
    if (failure.message !== undefined) stderr.say(failure.message);
    exitCode = failure.exitCode;
    // Commander prints the help and the version without waiting, so wait for standard output here.
    if (error instanceof CommanderError) await new Promise((resolve) => process.stdout.write('', resolve));
  }

  await waitAtMost(FLUSH_MS, stderr.flushed());
  // A write to a stalled pipe and a connection attempt cannot be cancelled, and either keeps the process alive.
  process.exit(exitCode);
}
