import { CHANGE_TYPES, type ChangeType, type Document, type Filter, type Images } from '@tailrace/core';
import { pathsRead, type Paths } from '../query/paths-read.js';
import { touches, type Touches } from './touches.js';

/** What a checked filter asks for, with the defaults filled in. */
export interface Plan {
  readonly images: Images;
  /** The types of change to deliver. It has `leave` only if there is a `where`. */
  readonly wanted: ReadonlySet<ChangeType>;
  /** `undefined` in place of an empty query. */
  readonly where: Document | undefined;
  readonly reads: Paths;
  /** Matches the updates that can change the result of `where`. It is `undefined` if every update can. */
  readonly touchesWhere: Touches | undefined;
  readonly touchesChanged: Touches | undefined;
}

export function planOf(filter: Filter, images: Images): Plan {
  const where = filter.where && Object.keys(filter.where).length > 0 ? filter.where : undefined;
  const wanted = new Set(filter.operations ?? CHANGE_TYPES);
  if (!where) wanted.delete('leave');
  const reads = where ? pathsRead(where) : [];
  return {
    images,
    wanted,
    where,
    reads,
    touchesWhere: reads === 'all' ? undefined : touches(reads, 'any'),
    touchesChanged: filter.changed && touches(filter.changed, 'named'),
  };
}
