import type { Document } from '@tailrace/core';
import { isDocument, mapValues } from '../values/kind.js';
import { fillEmptyLists } from './fill-empty-lists.js';
import { isLiteral, LOGICAL_OPERATORS } from './syntax.js';

/** A query on events: `field` holds a document, and that document matches `where`. */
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
  // Field paths and the short `$getField` start from CURRENT, which can be bound anew. ROOT cannot.
  const inside = { $let: { vars: { CURRENT: `$${field}` }, in: moveRoot(expression, field) } };
  // The server reorders clauses, and an expression such as `$size` ends the stream if it meets an event with no image.
  return { $cond: [{ $eq: [{ $type: `$${field}` }, 'object'] }, inside, false] };
}

function moveRoot(expression: unknown, field: string): unknown {
  if (typeof expression === 'string') return expression.replace(/^\$\$ROOT(?=\.|$)/, (root) => `${root}.${field}`);
  if (Array.isArray(expression)) return expression.map((item) => moveRoot(item, field));
  if (!isDocument(expression)) return expression;
  return mapValues(expression, (value, key) => (isLiteral(key) ? value : moveRoot(value, field)));
}
