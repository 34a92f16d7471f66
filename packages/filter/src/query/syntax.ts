import type { Document } from '@tailrace/core';
import { isReferenceField } from '../check/check-path.js';
import { isDocument } from '../values/kind.js';

export const LOGICAL_OPERATORS = ['$and', '$or', '$nor'];

/** The operators that take the place of a field name in a query. */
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

/** Whether a value is operators, such as `{ $gt: 1 }`, and not a subdocument to compare with. The first key decides. */
export function isOperators(value: unknown): value is Document {
  if (!isDocument(value)) return false;
  const [first] = Object.keys(value);
  return first !== undefined && first.startsWith('$') && !isReferenceField(first);
}

/** Whether an `$elemMatch` tests each element itself, and not its fields. */
export function testsElements(operand: Document): boolean {
  return isOperators(operand) && !QUERY_OPERATORS.includes(Object.keys(operand)[0]!);
}

/** In an expression, the operand of these is data, even if it starts with a dollar sign. */
export function isLiteral(operator: string): boolean {
  return operator === '$literal' || operator === '$const';
}
