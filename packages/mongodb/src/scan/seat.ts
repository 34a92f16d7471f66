import type { Db } from 'mongodb';

/** Where one end of a scan reads. */
export interface Seat {
  readonly db: Db;
  readonly readPreference: 'primary' | 'secondary';
  /** Set when the seat is one member of the set. */
  readonly host?: string;
  /** Aborted when it must not be read from any more. */
  readonly lost?: AbortSignal;
  leave(): Promise<void>;
}

/** Finds a seat, or says why there is none just now. */
export type Seating = (signal: AbortSignal) => Promise<Seat | { readonly reason: string }>;

/** The driver or the router chooses the server for each query. */
export function anySeat(db: Db, readPreference: Seat['readPreference']): Seating {
  return async () => ({ db, readPreference, leave: async () => {} });
}
