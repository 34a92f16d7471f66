import type { Document } from '@tailrace/core';
import { isLiteral, LOGICAL_OPERATORS } from '../query/syntax.js';
import { isDocument } from '../values/kind.js';
import { member, refusal } from './refusal.js';

const OPERATORS = ['$rand', '$meta', '$currentDate'];
const VARIABLES = /^\$\$(NOW|CLUSTER_TIME|USER_ROLES|SEARCH_META)(?=\.|$)/;

/** A document is tested more than once, and no change announces that the answer is now different. */
export function checkRepeatable(name: string, query: Document): void {
  for (const [key, value] of Object.entries(query)) {
    const path = member(name, key);
    if (key === '$sampleRate') throw unrepeatable(path, key);
    if (key === '$expr') checkExpression(path, value);
    if (LOGICAL_OPERATORS.includes(key)) {
      for (const [index, clause] of (value as Document[]).entries()) checkRepeatable(member(path, index), clause);
    }
  }
}

function checkExpression(path: string, expression: unknown): void {
  if (typeof expression === 'string') {
    const variable = VARIABLES.exec(expression);
    if (variable) throw unrepeatable(path, variable[0]);
  } else if (Array.isArray(expression)) {
    for (const [index, item] of expression.entries()) checkExpression(member(path, index), item);
  } else if (isDocument(expression)) {
    for (const [key, value] of Object.entries(expression)) {
      if (OPERATORS.includes(key)) throw unrepeatable(path, key);
      if (!isLiteral(key)) checkExpression(member(path, key), value);
    }
  }
}

function unrepeatable(path: string, used: string): Error {
  return refusal(
    path,
    `uses ${used}, which does not follow from the document. Use a fixed value, or test in the handler.`,
  );
}
