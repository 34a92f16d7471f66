import { checkChoice } from '@tailrace/core/internal';
import type { Command } from 'commander';
import { valueOption } from '../input/value-option.js';
import { stopSignal } from '../process/signals.js';
import type { Stderr } from '../process/stderr.js';
import { addCopyOptions, copyRequestOf, type CopyFlags } from './copy-options.js';
import { runMirror } from './mirror.js';

const AFTER_HELP = `
It overwrites the copy, deletes from it what the source has not, and then
follows the source until Ctrl-C. The next run goes on where it stopped.

Examples:
  tailrace mirror orders --url mongodb://localhost/shop --to mongodb://localhost/backup
  tailrace mirror orders --to mongodb://localhost/shop --to-collection orders_copy --once

Exit codes: 0 stopped or, with --once, caught up; 1 failure; 2 wrong usage.`;

type Flags = CopyFlags & { readFrom?: string; indexes?: true; rebuild?: true; once?: true };

export function addMirror(program: Command, stderr: Stderr): void {
  addCopyOptions(program.command('mirror'))
    .description('keep a copy of a collection equal to it')
    .addOption(valueOption('--read-from <members>', 'where the snapshot reads: primary (the default) or secondaries'))
    .option('--indexes', "build the source's indexes on the copy")
    .option('--rebuild', 'copy every document again')
    .option('--once', 'end when the copy has caught up')
    .addHelpText('after', AFTER_HELP)
    .action((collection: string, flags: Flags) => {
      const request = {
        ...copyRequestOf(collection, flags),
        readFrom: checkChoice('--read-from', flags.readFrom ?? 'primary', ['primary', 'secondaries']),
        indexes: flags.indexes ?? false,
        rebuild: flags.rebuild ?? false,
        once: flags.once ?? false,
      };
      return runMirror(request, { ...stderr, stop: stopSignal() });
    });
}
