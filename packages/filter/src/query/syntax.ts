import type { Document } from '@tailrace/core';
import { isReferenceField } from '../check/check-path.js';
import { isDocument } from '../values/kind.js';

export const LOGICAL_OPERATORS = ['$and', '$or', '$nor'];

/** The operators that stand in place of a field. */
export const QUERY_OPERATORS = [
  ...LOGICAL_OPERATORS,
  '$expr',
  '$jsonSchema',
  '$comment',
  '$alwaysTrue',
  '$alwaysFalse',
  '$sampleRate',
  '$text',
  '$where',
];

/** The server tells `{ $gt: 1 }` from a subdocument to compare with by its first key. */
export function isOperators(value: unknown): value is Document {
  if (!isDocument(value)) return false;
  const [first] = Object.keys(value);
  return first !== undefined && first.startsWith('$') && !isReferenceField(first);
}

/** Whether an `$elemMatch` tests each element itself, and not its fields. */
export function testsElements(operand: Document): boolean {
  return isOperators(operand) && !QUERY_OPERATORS.includes(Object.keys(operand)[0]!);
}

/** In an expression, what these hold is data, even where it starts with a dollar sign. */
export function isLiteral(operator: string): boolean {
  return operator === '$literal' || operator === '$const';
}
