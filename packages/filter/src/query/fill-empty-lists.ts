import type { Document } from '@tailrace/core';
import { mapValues } from '../values/kind.js';
import { isOperators, LOGICAL_OPERATORS, testsElements } from './syntax.js';

const MATCHES_NOTHING = /(?!)/;

/**
 * A stream's server prints the optimised query and parses it again, and cannot parse what it makes of
 * `{ $elemMatch: { $nin: [] } }`. So an empty list that tests an element gets one item that matches nothing.
 */
export function fillEmptyLists(condition: unknown, onElement = false): unknown {
  if (!isOperators(condition)) return condition;
  return mapValues(condition, (operand, operator) => {
    switch (operator) {
      case '$in':
      case '$nin':
        return onElement && (operand as unknown[]).length === 0 ? [MATCHES_NOTHING] : operand;
      case '$not':
        return fillEmptyLists(operand, onElement);
      case '$all':
        return (operand as unknown[]).map((item) => fillEmptyLists(item));
      case '$elemMatch':
        return testsElements(operand as Document) ? fillEmptyLists(operand, true) : inQuery(operand as Document);
      default:
        return operand;
    }
  });
}

function inQuery(query: Document): Document {
  return mapValues(query, (value, key) =>
    LOGICAL_OPERATORS.includes(key) ? (value as Document[]).map(inQuery) : fillEmptyLists(value),
  );
}
