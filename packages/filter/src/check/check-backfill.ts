import { invalidOption } from '@tailrace/core/internal';
import { isOperators } from '../query/syntax.js';
import { kindOf } from '../values/kind.js';
import { checkRepeatable } from './check-repeatable.js';
import { checkValue } from './check-value.js';
import { checkWhere } from './check-where.js';
import { memberName } from './option-error.js';

/** Checks a backfill's `where` by the rules of a subscription's, and its `ids`. Throws `INVALID_OPTIONS`. */
export function checkBackfillQuery(where: unknown, ids: readonly unknown[] | undefined): void {
  if (where !== undefined) {
    checkValue('where', where);
    checkWhere('where', where, 'stream');
    checkRepeatable('where', where, 'stream');
  }
  if (ids === undefined) return;
  checkValue('ids', ids);
  // No document can have such an `_id`, and the server would take a pattern for a query.
  const stray = ids.findIndex((id) => Array.isArray(id) || kindOf(id) === 'regex' || isOperators(id));
  if (stray >= 0)
    throw invalidOption(memberName('ids', stray), 'the value of an _id, and not a list or a query', ids[stray]);
}
