import { escapeControls, redact } from '@tailrace/core';

/** Tells the user one line, apart from the command's output. */
export type Say = (line: string) => void;

export function openStderr(): { say: Say; flushed: () => Promise<unknown> } {
  // With nowhere to report it, a closed standard error is no reason to stop.
  process.stderr.on('error', () => {});
  return {
    say: (line) => void process.stderr.write(`tailrace: ${escapeControls(redact(line))}\n`),
    flushed: () => new Promise((resolve) => process.stderr.write('', resolve)),
  };
}
