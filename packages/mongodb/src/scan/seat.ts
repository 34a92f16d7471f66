import type { Db, ReadPreference } from 'mongodb';

/** Where one reader of a scan sends its queries. */
export interface Place {
  readonly db: Db;
  readonly readPreference: 'primary' | 'secondary' | ReadPreference;
  /** Set for a direct connection to one member of a replica set. */
  readonly host?: string;
  /** Aborted when that member must no longer be read. */
  readonly lost?: AbortSignal;
  leave(): Promise<void>;
}

export interface Seat extends Place {
  /** Waits for one reply, under the watchdog. */
  readonly ask: <T>(signal: AbortSignal, read: (signal: AbortSignal) => Promise<T>) => Promise<T>;
}

/** Selects a server for a reader, or says why none is available now. */
export type Seating = (signal: AbortSignal) => Promise<Place | { readonly reason: string }>;

/** Leaves the choice of a server to the driver or the router, for each query. */
export function anySeat(db: Db, readPreference: Seat['readPreference']): Seating {
  return async () => ({ db, readPreference, leave: async () => {} });
}
