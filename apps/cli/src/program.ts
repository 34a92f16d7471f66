import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addMirror } from './commands/mirror-command.js';
import { addTail } from './commands/tail-command.js';
import { addVerify } from './commands/verify-command.js';
import type { Stderr } from './process/stderr.js';

const { version } = createRequire(import.meta.url)('../package.json') as { version: string };

const AFTER_HELP = `
Examples:
  tailrace tail orders --url mongodb://localhost/shop
  tailrace mirror orders --url mongodb://localhost/shop --to mongodb://localhost/backup
  tailrace verify --help

Exit codes: 0 success, 1 failure, 2 wrong usage, 3 the copy differs.`;

export function createProgram(stderr: Stderr, setExitCode: (code: number) => void): Command {
  const program = new Command('tailrace')
    .description('Follow MongoDB changes and never miss one')
    .version(version)
    .addHelpText('after', AFTER_HELP)
    .exitOverride()
    // Commander's errors repeat what was typed, which may hold a password, so `failureOf` reports them.
    .configureOutput({ outputError: () => {} });
  addTail(program, stderr);
  addMirror(program, stderr);
  addVerify(program, stderr, setExitCode);
  return program;
}
