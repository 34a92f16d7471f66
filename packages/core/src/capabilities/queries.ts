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

export interface FindPage extends Find {
  readonly skip: number;
  /** The collection's own by default. */
  readonly collation: Collation | undefined;
  /** A field that each document gets, with its score for the query's `$text`. `sort` may name it. */
  readonly textScoreAs: string | undefined;
  /** Whether to count all the matches too. */
  readonly counts: boolean;
  /** Whether `where` has `$near` or the like, which not every command takes. */
  readonly isNear: boolean;
  /** Whether to read at one cluster time if that is possible, so that `latestVersion` equals `version`. */
  readonly atOneTime: boolean;
}

export interface FoundPage extends Found {
  /** The number of matches, if it was asked for. */
  readonly total: number | undefined;
  /** The documents and the total reflect no change after this version, except as `isSharded` says. */
  readonly latestVersion: string;
  /** A read of a sharded cluster can show a transaction at a time before that of its changes. */
  readonly isSharded: boolean;
}

/** A source that answers queries. Its calls retry through elections and network errors, and need no open stream. */
export interface Queries {
  /** Returns `undefined` if there is no such collection. */
  settings(request: QueryRequest): Promise<{ readonly collation: Collation | undefined } | undefined>;
  find(request: QueryRequest, find: Find): Promise<Found>;
  /** Without it, a live query cannot have `skip`, `total`, `collation` or a text score. */
  findPage?(request: QueryRequest, find: FindPage): Promise<FoundPage>;
  /**
   * A change's `documentKey` as BSON. Without it, two different ids that decode to the same value are treated as one.
   */
  exactKey?(change: Change): Uint8Array;
}

export const Queries = defineCapability<Queries>('tailrace.queries', ADD_A_SOURCE);
