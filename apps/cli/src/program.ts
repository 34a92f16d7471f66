import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addTail } from './commands/tail-command.js';
import type { Say } from './process/stderr.js';

const { version } = createRequire(import.meta.url)('../package.json') as { version: string };

const AFTER_HELP = `
Examples:
  tailrace tail orders --url mongodb://localhost/shop
  tailrace tail --help

Exit codes: 0 success, 1 failure, 2 wrong usage.`;

export function createProgram(say: Say): Command {
  const program = new Command('tailrace')
    .description('Follow MongoDB changes and never miss one')
    .version(version)
    .addHelpText('after', AFTER_HELP)
    .exitOverride()
    // Commander's errors repeat what was typed, which may hold a password, so `failureOf` reports them.
    .configureOutput({ outputError: () => {} });
  addTail(program, say);
  return program;
}
