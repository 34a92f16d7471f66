import type { SnapshotProgress } from '@tailrace/core';
import { messageOf } from '@tailrace/core/internal';
import { progressBar } from '../output/progress-bar.js';

const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';
const USUAL_COLUMNS = 80;

export interface Stderr {
  /** Writes one line for the user, separately from the command's output. */
  readonly say: (line: string) => void;
  /** Draws a progress bar below those lines, if this is a terminal. `undefined` removes the bar. */
  readonly bar: (progress: SnapshotProgress | undefined) => void;
  /** Whether `bar` draws anything. */
  readonly canDraw: boolean;
  readonly flushed: () => Promise<unknown>;
}

export function openStderr(): Stderr {
  const { stderr } = process;
  // A closed standard error is no reason to stop, and there is nowhere to report it.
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
    canDraw,
    flushed: () => new Promise((resolve) => stderr.write('', resolve)),
  };
}
