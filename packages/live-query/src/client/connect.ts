import { ClientError } from './client-error.js';
import { Connection } from './connection.js';
import type { Json, JsonDocument } from './json.js';
import { settingsOf, type ConnectOptions } from './options.js';
import { FIRST_SNAPSHOT, nextSnapshot, type Snapshot } from './snapshot.js';

/** A live query's result in the form that React's `useSyncExternalStore` takes. No function needs its `this`. */
export interface LiveStore<T = JsonDocument> {
  /** Calls `listener` after each change of the snapshot. Returns the function that unsubscribes it. */
  readonly subscribe: (listener: () => void) => () => void;
  /** Returns the same frozen object until something changes. */
  readonly getSnapshot: () => Snapshot<T>;
  /** Always returns the first snapshot, which is `connecting` and empty, so that hydration matches the server's HTML. */
  readonly getServerSnapshot: () => Snapshot<T>;
  /** Makes a new request at once, for example after a login. It does nothing once the store is closed. */
  readonly reconnect: () => void;
  /** Ends the request and all timers for good. The last rows stay in the snapshot. */
  readonly close: () => void;
}

/** Follows a URL that `serveEvents` answers. `T` is the type of the documents that `parse` gives. */
export function connect<T = Readonly<Record<string, unknown>>>(
  url: string | URL,
  options: ConnectOptions & Required<Pick<ConnectOptions, 'parse'>>,
): LiveStore<T>;
/** Follows a URL that `serveEvents` answers. `T` is the type of the documents on the server. */
export function connect<T = JsonDocument>(url: string | URL, options?: ConnectOptions): LiveStore<Json<T>>;
export function connect(url: string | URL, options: ConnectOptions = {}): LiveStore<unknown> {
  const settings = settingsOf(url, options);
  const connection = new Connection(settings, publish);
  const subscriptions = new Set<{ readonly listener: () => void }>();
  let snapshot: Snapshot<unknown> = FIRST_SNAPSHOT;
  /** Only a lazy store is ever paused. */
  let paused = settings.lazy ?? false;

  function publish(change: Partial<Snapshot<unknown>>): void {
    const next = nextSnapshot(snapshot, change);
    if (next === snapshot || snapshot.status === 'closed') return;
    snapshot = next;
    for (const subscription of Array.from(subscriptions)) {
      try {
        if (subscriptions.has(subscription)) subscription.listener();
      } catch (error) {
        console.error("A live query's listener has thrown.", error);
      }
    }
  }

  function reconnect(): void {
    if (paused || snapshot.status === 'closed') return;
    connection.start();
    if (snapshot.status !== 'offline') publish({ status: 'connecting', error: undefined });
  }

  function pauseIfUnused(): void {
    if (subscriptions.size > 0) return;
    paused = true;
    connection.stop();
    publish({ status: 'connecting', error: undefined });
  }

  function subscribe(listener: () => void): () => void {
    if (typeof listener !== 'function') throw new ClientError('INVALID_OPTIONS', 'subscribe() needs a function.');
    const subscription = { listener };
    subscriptions.add(subscription);
    if (paused) {
      paused = false;
      reconnect();
    }
    return () => {
      // React's StrictMode unsubscribes and subscribes again at once, which should not cost a second request.
      if (subscriptions.delete(subscription) && settings.lazy) queueMicrotask(pauseIfUnused);
    };
  }

  function close(): void {
    connection.stop();
    publish({ status: 'closed' });
  }

  reconnect();
  return { subscribe, getSnapshot: () => snapshot, getServerSnapshot: () => FIRST_SNAPSHOT, reconnect, close };
}
