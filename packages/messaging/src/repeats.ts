const QUIET_MS = 1000;

/** Gives a function that marks all but one notice a second as `repeated`, so that a backlog does not flood the log. */
export function repeatDetector(): () => boolean {
  let shownAt = -Infinity;
  return () => {
    const now = performance.now();
    if (now - shownAt < QUIET_MS) return true;
    shownAt = now;
    return false;
  };
}
