import type { ChangeType, Document } from '@tailrace/core';
import { rewriteQuery } from '../query/rewrite-query.js';
import { CONTROL_QUERY, POST_IMAGE, PRE_IMAGE } from './event-fields.js';
import type { Plan } from './plan.js';

const STREAM_TYPES = ['insert', 'update', 'replace', 'delete'] as const;

/**
 * The `$match` that passes exactly the events to deliver, so that the client only has to classify them. Each branch
 * starts with plain conditions, which the server moves into its scan of the oplog.
 */
export function selectionStages(plan: Plan): Document[] {
  const branches = branchesOf(plan, 'exact');
  return branches ? [{ $match: { $or: [CONTROL_QUERY, ...branches] } }] : [];
}

/**
 * The alternatives of a query for the events to deliver, or `undefined` if that is all of them. With `'widened'`, the
 * plan's `where` stands for several narrower ones, and the query passes what any of them would.
 *
 * `local/select.ts` makes the same choice in this process, so the two must change together.
 */
export function branchesOf(plan: Plan, mode: 'exact' | 'widened'): Document[] | undefined {
  const { wanted, where, touchesChanged } = plan;
  const types = STREAM_TYPES.filter((type) => wanted.has(type));
  if (!where && !touchesChanged && types.length === STREAM_TYPES.length) return undefined;

  const passesChanged = touchesChanged && { $or: [ofType('insert', 'replace', 'delete'), touchesChanged.query] };
  const branches = where
    ? [matching(plan, where, passesChanged), deletes(plan, where), leaves(plan, where, mode), emptyLookups(plan)]
    : [all(ofType(...types), passesChanged)];
  return branches.filter((branch) => branch !== undefined);
}

function matching({ wanted }: Plan, where: Document, passesChanged: Document | undefined): Document | undefined {
  const types = STREAM_TYPES.filter((type) => type !== 'delete' && wanted.has(type));
  return types.length > 0 ? all(ofType(...types), rewriteQuery(where, POST_IMAGE), passesChanged) : undefined;
}

function deletes({ wanted, images }: Plan, where: Document): Document | undefined {
  if (!wanted.has('delete')) return undefined;
  if (images !== 'exact') return ofType('delete');
  return all(ofType('delete'), { $or: [{ [PRE_IMAGE]: null }, rewriteQuery(where, PRE_IMAGE)] });
}

/**
 * Writes after which a document no longer matches. A lookup may show a later state than its update produced. A copy
 * still ends up right, because the last write to a field of `where` is looked up after the result has stopped changing.
 */
function leaves(plan: Plan, where: Document, mode: 'exact' | 'widened'): Document | undefined {
  const { wanted, images, touchesWhere } = plan;
  if (!wanted.has('leave')) return undefined;
  const mayHaveMatched =
    images === 'exact'
      ? rewriteQuery(where, PRE_IMAGE)
      : touchesWhere && { $or: [ofType('replace'), touchesWhere.query] };
  const isOutside = { [POST_IMAGE]: { $type: 'object' }, $nor: [rewriteQuery(where, POST_IMAGE)] };
  // A document can leave one of the narrower queries and still match the widened one.
  return all(ofType('update', 'replace'), mayHaveMatched, mode === 'exact' ? isOutside : undefined);
}

/** Updates whose lookup found nothing. Each may have been an update of a matching document, or a leave. */
function emptyLookups({ wanted, images, touchesChanged, touchesWhere }: Plan): Document | undefined {
  const reasons = [
    ...(wanted.has('update') ? [touchesChanged?.query ?? {}] : []),
    ...(wanted.has('leave') ? [touchesWhere?.query ?? {}] : []),
  ];
  if (images !== 'latest' || reasons.length === 0) return undefined;
  return all(ofType('update'), { [POST_IMAGE]: null }, { $or: reasons });
}

function ofType(...types: ChangeType[]): Document {
  return { operationType: { $in: types } };
}

function all(...clauses: (Document | undefined)[]): Document {
  return { $and: clauses.filter((clause) => clause !== undefined) };
}
