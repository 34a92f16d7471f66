// Programs give one signal, such as that of their shutdown, to many requests at once. Node warns of a leak at a signal's
// eleventh listener, so those requests share one.

const shared = new WeakMap<AbortSignal, { readonly listeners: Set<() => void>; readonly callAll: () => void }>();

/** The signal must not be aborted yet. Returns the function that unregisters the listener. */
export function onSharedAbort(signal: AbortSignal, listener: () => void): () => void {
  let entry = shared.get(signal);
  if (!entry) {
    const listeners = new Set<() => void>();
    shared.set(signal, (entry = { listeners, callAll: () => listeners.forEach((each) => each()) }));
  }
  const { listeners, callAll } = entry;
  if (listeners.size === 0) signal.addEventListener('abort', callAll);
  listeners.add(listener);
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) signal.removeEventListener('abort', callAll);
  };
}
