import { TailraceError } from '@tailrace/core';
import { escapeControls } from '@tailrace/core/internal';
import { writeLines, type WriteError } from './stdout.js';

/** Prints text or JSON, which stays JSON when escaped. False once the reader has left. `lead` is written as it is. */
export async function print(lines: readonly string[], lead = ''): Promise<boolean> {
  try {
    await writeLines(lines.map((line, index) => (index === 0 ? lead : '') + escapeControls(line)));
    return true;
  } catch (cause) {
    const { readerLeft, message } = cause as WriteError;
    if (readerLeft) return false;
    throw new TailraceError('HANDLER_FAILED', `Standard output cannot be written: ${message}.`, { cause });
  }
}
