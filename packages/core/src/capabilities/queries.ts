import type { Change, Document } from '../contracts/change.js';
import type { FeedRequest } from '../contracts/feed.js';
import type { Collation } from '../contracts/filter.js';
import type { Position } from '../contracts/position.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

export interface QueryRequest extends Pick<FeedRequest, 'signal' | 'notify'> {
  /** The feed's own by default. */
  readonly database?: string | undefined;
  readonly collection: string;
}

export interface Find {
  readonly where: Document;
  readonly projection: Document | undefined;
  /** Empty to keep the server's own order, such as that of `$near`. */
  readonly sort: readonly (readonly [path: string, direction: 1 | -1])[];
  readonly limit: number;
  /** The result must reflect every change up to this position, as well as everything that is committed now. */
  readonly after: Position | undefined;
}

export interface Found {
  readonly documents: Document[];
  /** The same documents as BSON. A source that has `exactKey` sets this. */
  readonly bson?: readonly Uint8Array[];
  /** The documents reflect every change with a `version` up to this one, and perhaps later ones. */
  readonly version: string;
}

/**
 * A source that answers queries. `settings` and `find` retry through elections and network errors, and need no open
 * stream.
 */
export interface Queries {
  /** Returns `undefined` if there is no such collection. */
  settings(request: QueryRequest): Promise<{ readonly collation: Collation | undefined } | undefined>;
  find(request: QueryRequest, find: Find): Promise<Found>;
  /**
   * A change's `documentKey` as BSON. Without it, two different ids that decode to the same value are treated as one.
   */
  exactKey?(change: Change): Uint8Array;
}

export const Queries = defineCapability<Queries>('tailrace.queries', ADD_A_SOURCE);
