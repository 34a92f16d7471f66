import type { Command } from 'commander';
import { FOUND_FAULT } from '../output/failure.js';
import { reportJson, reportLines } from '../output/report-lines.js';
import { stopSignal } from '../process/signals.js';
import type { Stderr } from '../process/stderr.js';
import { writeLines, type WriteError } from '../process/stdout.js';
import { addCopyOptions, copyRequestOf, type CopyFlags } from './copy-options.js';
import { runVerify } from './verify.js';

const AFTER_HELP = `
A difference is checked again once the mirror has caught up, so live writes
raise no false alarm. A pipe or a file gets the report as one line of JSON.

Examples:
  tailrace verify orders --url mongodb://localhost/shop --to mongodb://localhost/backup
  tailrace verify orders --to mongodb://localhost/backup --repair

Exit codes: 0 equal, 1 failure, 2 wrong usage, 3 the copy differs.`;

export function addVerify(program: Command, stderr: Stderr, setExitCode: (code: number) => void): void {
  addCopyOptions(program.command('verify'))
    .description('compare a copy with its source')
    .option('--repair', 'rewrite what differs')
    .option('--json', 'print JSON on a terminal too')
    .addHelpText('after', AFTER_HELP)
    .action(async (collection: string, flags: CopyFlags & { repair?: true; json?: true }) => {
      const request = { ...copyRequestOf(collection, flags), repair: flags.repair ?? false };
      const report = await runVerify(request, { ...stderr, stop: stopSignal() });
      if (!report.equal) setExitCode(FOUND_FAULT);
      // The exit code is the verdict, also where the report cannot be written.
      const lines = process.stdout.isTTY && !flags.json ? reportLines(report) : [reportJson(report)];
      await writeLines(lines).catch((error: WriteError) => {
        if (!error.readerLeft) stderr.say(`the report cannot be written: ${error.message}`);
      });
    });
}
