import type { Document } from '@tailrace/core';
import { isLiteral, LOGICAL_OPERATORS } from '../query/syntax.js';
import { isDocument } from '../values/kind.js';
import type { Runner } from './check-where.js';
import { member, refusal } from './refusal.js';

const OPERATORS = ['$rand', '$meta', '$currentDate'];
const VARIABLES = /^\$\$(NOW|CLUSTER_TIME|USER_ROLES|SEARCH_META)(?=\.|$)/;

/** A document is tested more than once, and no change announces that the answer is now different. */
export function checkRepeatable(name: string, query: Document, runner: Runner): void {
  for (const [key, value] of Object.entries(query)) {
    const path = member(name, key);
    if (key === '$sampleRate') throw unrepeatable(path, key, runner);
    if (key === '$expr') checkExpression(path, value, runner);
    if (LOGICAL_OPERATORS.includes(key)) {
      for (const [index, clause] of (value as Document[]).entries())
        checkRepeatable(member(path, index), clause, runner);
    }
  }
}

function checkExpression(path: string, expression: unknown, runner: Runner): void {
  if (typeof expression === 'string') {
    const variable = VARIABLES.exec(expression);
    if (variable) throw unrepeatable(path, variable[0], runner);
  } else if (Array.isArray(expression)) {
    for (const [index, item] of expression.entries()) checkExpression(member(path, index), item, runner);
  } else if (isDocument(expression)) {
    for (const [key, value] of Object.entries(expression)) {
      if (OPERATORS.includes(key)) throw unrepeatable(path, key, runner);
      if (runner === 'find' && key === '$function') {
        throw refusal(path, 'uses $function, which runs JavaScript on the server. Use other operators of $expr.');
      }
      if (!isLiteral(key)) checkExpression(member(path, key), value, runner);
    }
  }
}

function unrepeatable(path: string, used: string, runner: Runner): Error {
  const place = runner === 'stream' ? 'the handler' : 'your code';
  return refusal(
    path,
    `uses ${used}, which does not follow from the document. Use a fixed value, or test in ${place}.`,
  );
}
