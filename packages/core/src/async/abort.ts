/** Calls `listener` on abort, at once if that has happened. Returns the function that unregisters it. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return () => signal?.removeEventListener('abort', listener);
}

/** Stops waiting on abort, and rejects with the signal's reason. The work itself goes on. */
export function abortable<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const unregister = onAbort(signal, () => reject(signal.reason));
    Promise.resolve(work).then(resolve, reject).then(unregister, unregister);
  });
}

/** Resolves when the work has settled, whichever way, or on abort. */
export function settled(work: PromiseLike<unknown>, signal: AbortSignal): Promise<void> {
  const nothing = () => {};
  return abortable(work, signal).then(nothing, nothing);
}

/** Resolves after `ms`, or early on abort. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    const timer = setTimeout(done, ms);
    const unregister = onAbort(signal, done);
    function done() {
      clearTimeout(timer);
      unregister();
      resolve();
    }
  });
}
