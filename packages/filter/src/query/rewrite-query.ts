import type { Document } from '@tailrace/core';
import { isDocument, mapValues } from '../values/kind.js';
import { isLiteral, isOperators, LOGICAL_OPERATORS, testsElements } from './syntax.js';

/** Turns a query on documents into a query on change events: `field` must hold a document that matches `where`. */
export function rewriteQuery(where: Document, field: string): Document {
  // Without the first clause, `{ a: null }` and every negation would match an event that has no image.
  return { $and: [{ [field]: { $type: 'object' } }, rewrite(where, field)] };
}

function rewrite(query: Document, field: string): Document {
  return Object.fromEntries(
    Object.entries(query).map(([key, value]) => {
      if (LOGICAL_OPERATORS.includes(key)) return [key, (value as Document[]).map((clause) => rewrite(clause, field))];
      if (key === '$expr') return [key, rewriteExpression(value, field)];
      if (key === '$jsonSchema') return [key, { properties: { [field]: value } }];
      return key.startsWith('$') ? [key, value] : [`${field}.${key}`, fillEmptyLists(value)];
    }),
  );
}

function rewriteExpression(expression: unknown, field: string): Document {
  // Field paths and the short form of `$getField` start from CURRENT, which `$let` can rebind. ROOT must be rewritten.
  const inside = { $let: { vars: { CURRENT: `$${field}` }, in: moveRoot(expression, field) } };
  // This guard is needed because the server reorders clauses. An expression such as `$size` would end the stream with
  // an error if it ran on an event that has no image.
  return { $cond: [{ $eq: [{ $type: `$${field}` }, 'object'] }, inside, false] };
}

function moveRoot(expression: unknown, field: string): unknown {
  if (typeof expression === 'string') return expression.replace(/^\$\$ROOT(?=\.|$)/, (root) => `${root}.${field}`);
  if (Array.isArray(expression)) return expression.map((item) => moveRoot(item, field));
  if (!isDocument(expression)) return expression;
  return mapValues(expression, (value, key) => (isLiteral(key) ? value : moveRoot(value, field)));
}

const MATCHES_NOTHING = /(?!)/;

/**
 * In a change stream, the server prints the optimised query and parses it again, and that fails for `{ $elemMatch: {
 * $nin: [] } }`. So an empty list that tests an element gets one item that matches nothing.
 */
function fillEmptyLists(condition: unknown, onElement = false): unknown {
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
