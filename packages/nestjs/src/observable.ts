/** The shape of an RxJS Observable, so that one from any copy of RxJS fits. */
interface Observable {
  readonly pipe: unknown;
  subscribe(observer: { next?(value: unknown): void; error(error: unknown): void; complete(): void }): {
    unsubscribe(): void;
  };
}

export function isObservable(value: unknown): value is Observable {
  const candidate = value as Partial<Observable> | null | undefined;
  return typeof candidate?.subscribe === 'function' && typeof candidate.pipe === 'function';
}

/** Subscribes, and settles when the Observable ends. An abort unsubscribes, and rejects with its reason. */
export async function completion(
  observable: Observable,
  signal: AbortSignal,
  next?: (value: unknown) => void,
): Promise<void> {
  signal.throwIfAborted();
  let release = () => {};
  try {
    await new Promise<void>((complete, error) => {
      const subscription = observable.subscribe({ next, complete, error });
      const abort = () => error(signal.reason);
      signal.addEventListener('abort', abort);
      if (signal.aborted) abort();
      release = () => {
        signal.removeEventListener('abort', abort);
        subscription.unsubscribe();
      };
    });
  } finally {
    release();
  }
}
