const LONGEST_TICK_MS = 250;
const LEAST_TICKS = 8;

/**
 * Calls `onTick` with the time that each tick stands for. A blocked event loop makes for one tick however long it
 * lasts, so a deadline that is counted this way is not passed while the answer lies unread. Returns what stops it.
 */
export function tickTowards(deadlineMs: number, onTick: (ms: number) => void): () => void {
  const tickMs = Math.min(LONGEST_TICK_MS, deadlineMs / LEAST_TICKS);
  const tick = () => {
    timer = setTimeout(tick, tickMs);
    onTick(tickMs);
  };
  let timer = setTimeout(tick, tickMs);
  return () => clearTimeout(timer);
}

/** As `setTimeout`, in such ticks. Returns what cancels it. */
export function afterRunning(deadlineMs: number, onPassed: () => void): () => void {
  let ranMs = 0;
  const stop = tickTowards(deadlineMs, (ms) => {
    if ((ranMs += ms) < deadlineMs) return;
    stop();
    onPassed();
  });
  return stop;
}
