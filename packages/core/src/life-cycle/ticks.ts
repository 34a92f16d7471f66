import { onAbort } from '../async/abort.js';

const TICK_MS = 1000;

const listeners = new Set<() => void>();
let timer: NodeJS.Timeout | undefined;

/** Calls `listener` once a second until the signal is aborted. One timer serves all, and does not keep the process alive. */
export function onEachTick(listener: () => void, until: AbortSignal): void {
  if (listeners.size === 0) timer = setInterval(() => listeners.forEach((each) => each()), TICK_MS).unref();
  listeners.add(listener);
  onAbort(until, () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  });
}
