import {
  TailraceError,
  type Found,
  type FoundPage,
  type Position,
  type Queries,
  type QueryRequest,
} from '@tailrace/core';
import type { Plan } from './options.js';
import type { Extent } from './result/extent.js';

export interface RowsWanted extends Extent {
  readonly counts: boolean;
  readonly after: Position | undefined;
  readonly polls: boolean;
}

const needsFindPage = ({ isPaged, query }: Plan) => isPaged || !!query.collation || !!query.textScoreAs;

/** Refuses a query that a source without `findPage` would answer wrongly. */
export function checkSource(source: Queries, plan: Plan): void {
  if (source.findPage || !needsFindPage(plan)) return;
  throw new TailraceError(
    'MISSING_CAPABILITY',
    'A live query with skip, total, collation or a text score needs findPage, which this source does not offer. ' +
      'Build the feed on mongoFeed(db) from @tailrace/mongodb.',
  );
}

export function fetchRows(
  source: Queries,
  request: QueryRequest,
  plan: Plan,
  { offset, capacity, counts, after, polls }: RowsWanted,
): Promise<Found & Partial<FoundPage>> {
  const { find, collation, textScoreAs, isNear } = plan.query;
  const plain = { ...find, limit: capacity, after };
  if (!needsFindPage(plan)) return source.find(request, plain);
  // This spares a paged query a second fetch for the writes during the first. These kinds would need one anyway.
  const atOneTime = plan.isPaged && !polls && !isNear && !textScoreAs;
  return source.findPage!(request, { ...plain, skip: offset, collation, textScoreAs, counts, isNear, atOneTime });
}
