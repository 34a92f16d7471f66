// Timers that do not count the time for which the event loop is blocked. After a long block, an ordinary timer fires
// before Node has read the reply that came meanwhile, and a healthy server would be taken for a silent one.

const LONGEST_TICK_MS = 250;
const LEAST_TICKS = 8;

/**
 * Calls `onTick` often enough to measure `deadlineMs`, with the length of one tick. A blocked event loop counts as one
 * tick however long it lasts. Returns the function that stops the ticks.
 */
export function setUnblockedTicks(deadlineMs: number, onTick: (ms: number) => void): () => void {
  const tickMs = Math.min(LONGEST_TICK_MS, deadlineMs / LEAST_TICKS);
  const tick = () => {
    timer = setTimeout(tick, tickMs);
    onTick(tickMs);
  };
  let timer = setTimeout(tick, tickMs);
  return () => clearTimeout(timer);
}

/** As `setTimeout`, counted in such ticks. Returns the function that cancels it. */
export function setUnblockedTimeout(deadlineMs: number, onPassed: () => void): () => void {
  let ranMs = 0;
  const stop = setUnblockedTicks(deadlineMs, (ms) => {
    if ((ranMs += ms) < deadlineMs) return;
    stop();
    onPassed();
  });
  return stop;
}
