import type { SnapshotProgress } from '@tailrace/core';
import { messageOf } from '@tailrace/core/internal';
import { progressBar } from '../output/progress-bar.js';

const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';
const USUAL_COLUMNS = 80;

export interface Stderr {
  /** Tells the user one line, apart from the command's output. */
  readonly say: (line: string) => void;
  /** Draws a bar below those lines, on a terminal only. `undefined` takes it away. */
  readonly bar: (progress: SnapshotProgress | undefined) => void;
  readonly flushed: () => Promise<unknown>;
}

export function openStderr(): Stderr {
  const { stderr } = process;
  // With nowhere to report it, a closed standard error is no reason to stop.
  stderr.on('error', () => {});
  const canDraw = stderr.isTTY && process.env.TERM !== 'dumb';
  let drawn = '';
  let drawnAt = 0;

  return {
    // A line can quote what was typed, or an id. `messageOf` cuts it, hides passwords and escapes control characters.
    say: (message) => void stderr.write(`${drawn && CLEAR_LINE}tailrace: ${messageOf({ message })}\n${drawn}`),
    bar(progress) {
      if (!canDraw || (!progress && !drawn)) return;
      if (drawn && progress && progress.rows < progress.total && performance.now() - drawnAt < REDRAW_MS) return;
      drawn = progress ? progressBar(progress, stderr.columns || USUAL_COLUMNS) : '';
      drawnAt = performance.now();
      stderr.write(CLEAR_LINE + drawn);
    },
    flushed: () => new Promise((resolve) => stderr.write('', resolve)),
  };
}
