// The server tests each alternative of an `$or` against every change, but finds a value in an `$in` by binary search.
// So the filters of one shape are folded into a single query, whose cost hardly grows with their number.

import type { Document } from '@tailrace/core';
import { POST_IMAGE, PRE_IMAGE } from '../stream/event-fields.js';
import type { Plan } from '../stream/plan.js';
import { branchesOf } from '../stream/selection.js';
import { valueText } from '../values/value-text.js';
import type { LocalFilter } from './local-filter.js';
import { concerns } from './select.js';

/** These keep the command far below the server's limit of 16 MB, although it repeats a query several times. */
const LONGEST_QUERY = 64 * 1024;
const LONGEST_LIST = 512 * 1024;

/**
 * Gives a query that passes every insert, update, replace and delete event that one of these filters may select, on a
 * stream with the simple collation and no `updateLookup`. The filters must have one shape. With `keepsQueries`, each
 * `where` stays an alternative of its own if it can, so that the server also applies its ranges and patterns.
 */
export function foldFilters(filters: readonly LocalFilter[], keepsQueries: boolean): Document {
  const { plan } = filters[0]!;
  const isKept = keepsQueries && filters.every(({ isDecidable, text }) => isDecidable && text.length <= LONGEST_QUERY);
  const where = plan.where && (isKept ? { $or: filters.map((each) => each.plan.where) } : foldEqualities(filters));
  const branches = branchesOf({ ...plan, where }, 'widened');
  if (!branches) return {};
  const alternatives = [...branches, ...withoutImages(plan)];
  return alternatives.length > 0 ? { $or: alternatives } : { operationType: { $in: [] } };
}

function foldEqualities(filters: readonly LocalFilter[]): Document {
  const conditions = filters[0]!.equalities.flatMap(({ path }, index) => {
    const operands = filters.flatMap(({ equalities }) => equalities[index]!.operands);
    const distinct = new Map(operands.map((operand) => [valueText(operand), operand]));
    const length = [...distinct.keys()].reduce((sum, text) => sum + text.length, 0);
    return length <= LONGEST_LIST ? [[path, { $in: [...distinct.values()] }]] : [];
  });
  return Object.fromEntries(conditions);
}

/** The events whose exact images are missing. They must arrive, so that their subscriptions can fail. */
function withoutImages(plan: Plan): Document[] {
  const types = (['update', 'replace', 'delete'] as const).filter((type) => concerns(plan, type));
  if (plan.images !== 'exact' || types.length === 0) return [];
  const lacksOne = [{ [PRE_IMAGE]: null }, { operationType: 'update', [POST_IMAGE]: null }];
  return [{ operationType: { $in: types }, $or: lacksOne }];
}
