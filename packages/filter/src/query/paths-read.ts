import type { Document } from '@tailrace/core';
import { isWithinLimits } from '../check/check-path.js';
import { isDocument } from '../values/kind.js';
import { isLiteral, LOGICAL_OPERATORS } from './syntax.js';

export type Paths = readonly string[] | 'all';

/** The path of the document itself. */
const WHOLE = '';
const FIELDLESS_KEYWORDS = ['bsonType', 'type', 'title', 'description'];

/** The paths that the result of `where` depends on. The list may have too many, but never too few. */
export function pathsRead(where: Document): Paths {
  const paths = new Set(inQuery(where));
  return paths.has(WHOLE) || ![...paths].every(isWithinLimits) ? 'all' : [...paths];
}

function inQuery(query: Document): string[] {
  return Object.entries(query).flatMap(([key, value]) => {
    if (LOGICAL_OPERATORS.includes(key)) return (value as Document[]).flatMap(inQuery);
    if (key === '$expr') return inExpression(value);
    if (key === '$jsonSchema') return inSchema(value);
    return key.startsWith('$') ? [] : [key];
  });
}

function inExpression(expression: unknown): string[] {
  if (typeof expression === 'string') {
    const root = /^\$\$(?:ROOT|CURRENT)(?:\.|$)|^\$(?!\$)/.exec(expression);
    return root ? [expression.slice(root[0].length)] : [];
  }
  if (Array.isArray(expression)) return expression.flatMap(inExpression);
  if (!isDocument(expression)) return [];
  return Object.entries(expression).flatMap(([key, value]) => {
    if (isLiteral(key)) return [];
    const isShortGetField = key === '$getField' && !(isDocument(value) && 'input' in value);
    return isShortGetField ? [pathOfName(value)] : inExpression(value);
  });
}

function inSchema(schema: Document): string[] {
  return Object.entries(schema).flatMap(([keyword, value]) => {
    if (keyword === 'required' && Array.isArray(value)) return value.map(pathOfName);
    if (keyword === 'properties' && isDocument(value)) return Object.keys(value).map(pathOfName);
    return FIELDLESS_KEYWORDS.includes(keyword) ? [] : [WHOLE];
  });
}

/** A name that is computed, has a dot or starts with a dollar sign has no path, so it counts as the whole document. */
function pathOfName(name: unknown): string {
  return typeof name === 'string' && !/^\$|\./.test(name) ? name : WHOLE;
}
