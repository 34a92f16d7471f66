import type { Document } from '../contracts/change.js';
import type { FeedRequest } from '../contracts/feed.js';
import type { Collation } from '../contracts/filter.js';
import type { Position } from '../contracts/position.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

export interface QueryRequest extends Pick<FeedRequest, 'signal' | 'notify'> {
  readonly collection: string;
}

export interface Find {
  readonly where: Document;
  readonly projection: Document | undefined;
  readonly sort: readonly (readonly [path: string, direction: 1 | -1])[];
  readonly limit: number;
  /** The result must hold every change up to here, as well as all that is committed now. */
  readonly after: Position | undefined;
}

export interface Found {
  readonly documents: Document[];
  /** They hold every change with a `version` up to this one, and perhaps later ones. */
  readonly version: string;
}

/** A source that answers queries. Both methods ride out elections and network trouble, and work without a stream. */
export interface Queries {
  /** `undefined`: there is no such collection. */
  settings(request: QueryRequest): Promise<{ readonly collation: Collation | undefined } | undefined>;
  find(request: QueryRequest, find: Find): Promise<Found>;
}

export const Queries = defineCapability<Queries>('tailrace.queries', ADD_A_SOURCE);
