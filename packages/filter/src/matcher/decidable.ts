import { isDocument, kindOf } from '../values/kind.js';
import { changesOnTheWire } from './compile-matcher.js';
import { matchesPattern } from './pattern.js';

const DECIDED_OPERATORS = new Set(
  '$and $or $nor $not $eq $ne $gt $gte $lt $lte $in $nin $all $exists $size $elemMatch'.split(' '),
);
/** Their operands are text, but no collation applies to it. */
const TEXT_OPERATORS = new Set(['$options', '$comment', '$type']);

/**
 * Whether the matcher decides a checked query for all but odd documents. Such a query also never fails on the server,
 * and means the same there under the simple collation.
 */
export function isDecidable(where: unknown, collated: boolean): boolean {
  return !changesOnTheWire(where) && isDecided(where, collated);
}

function isDecided(value: unknown, collated: boolean): boolean {
  if (Array.isArray(value)) return value.every((item) => isDecided(item, collated));
  if (isDocument(value)) {
    return Object.entries(value).every(([key, operand]) => {
      if (key === '$regex') return isLocalPattern(operand, value.$options);
      if (TEXT_OPERATORS.has(key)) return true;
      return (!key.startsWith('$') || DECIDED_OPERATORS.has(key)) && isDecided(operand, collated);
    });
  }
  const kind = kindOf(value);
  if (kind === 'regex') return isLocalPattern(value);
  return kind !== undefined && kind !== 'minKey' && kind !== 'maxKey' && !(kind === 'string' && collated);
}

function isLocalPattern(regex: unknown, options?: unknown): boolean {
  return matchesPattern(regex, options)('') !== undefined;
}
