/**
 * A second signal within this time is ignored. A terminal signals its whole process group, and a launcher such as npx
 * then forwards the same signal.
 */
const DUPLICATE_SIGNAL_MS = 100;

/** Aborted by the first SIGINT or SIGTERM. A later one ends the process as if nothing handled it. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;

  function onSignal(name: NodeJS.Signals): void {
    firstAt ??= performance.now();
    controller.abort();
    if (performance.now() - firstAt < DUPLICATE_SIGNAL_MS) return;
    process.off(name, onSignal).kill(process.pid, name);
  }

  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  return controller.signal;
}
