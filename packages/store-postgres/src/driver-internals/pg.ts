// The store needs to know four things that `pg` has no documented way to tell. Each is read from the shape of an object
// or the text of an error, since the pool may come from another copy of `pg`.

/** Whether this is one `Client`, and not a pool or a wrapper around one. */
export function isSingleClient(database: object): boolean {
  return 'connectionParameters' in database;
}

/** The pool's `max` option, or `Infinity` for a pool that does not show it. */
export function maxConnectionsOf(pool: object): number {
  const { max = Infinity } = (pool as { options?: { max?: number } }).options ?? {};
  return max;
}

/** Whether `client.query(...args)` returns a promise. It does not for a cursor, or for a query with a callback. */
export function returnsPromise(args: readonly unknown[]): boolean {
  const [first] = args as [{ submit?: unknown; callback?: unknown } | undefined];
  return !first?.submit && !first?.callback && typeof args.at(-1) !== 'function';
}

/** `pg` gives its own errors no code. This lists how each message begins, and what the error means. */
export const CLIENT_PHRASES = [
  ['SASL: ', 'refused'],
  ['Query read timeout', 'unavailable'],
  ['Client has encountered a connection error and is not queryable', 'invalid'],
  ['Client was closed and is not queryable', 'invalid'],
  ['Cannot use a pool after calling end', 'invalid'],
] as const;
