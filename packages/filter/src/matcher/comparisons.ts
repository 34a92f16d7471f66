import { compareAs } from '../values/compare.js';
import { nearestDouble } from '../values/compare-numbers.js';
import { kindOf } from '../values/kind.js';
import { MISSING } from './at-path.js';
import { matchesPattern } from './pattern.js';
import { anyOf, UNSURE, type Test } from './verdict.js';

const ACCEPTS = {
  $eq: (order: number) => order === 0,
  $gt: (order: number) => order > 0,
  $gte: (order: number) => order >= 0,
  $lt: (order: number) => order < 0,
  $lte: (order: number) => order <= 0,
};
export type Comparison = keyof typeof ACCEPTS;

/** Values of different kinds never match, and a missing field counts as null. */
export function compares(operator: Comparison, operand: unknown, collated: boolean): Test {
  const kind = kindOf(operand);
  // A range with MinKey or MaxKey matches values of other kinds, with exceptions that vary between servers.
  const isBound = kind === 'minKey' || kind === 'maxKey';
  if (kind === undefined || (isBound && operator !== '$eq')) return UNSURE;

  const accepts = ACCEPTS[operator];
  const operandIsNaN = kind === 'number' && Number.isNaN(nearestDouble(operand));
  return (value) => {
    const valueKind = value === MISSING ? 'null' : kindOf(value);
    if (valueKind !== kind) return valueKind === undefined ? undefined : false;
    // In a direct comparison, NaN equals itself and is neither above nor below any number.
    if (kind === 'number' && Number.isNaN(nearestDouble(value)) !== operandIsNaN) return false;
    const order = compareAs(kind, value, operand, collated);
    return order === undefined ? undefined : accepts(order);
  };
}

/**
 * Tests against the value in `{ field: value }` or in a list. In those places a regular expression is used as a
 * pattern.
 */
export function matchesValue(operand: unknown, collated: boolean): Test {
  return kindOf(operand) === 'regex' ? matchesPattern(operand) : compares('$eq', operand, collated);
}

/**
 * `$in`. Long lists usually hold text, numbers or ObjectIds, so those are looked up in a set and not compared one by
 * one.
 */
export function isAmong(operands: readonly unknown[], collated: boolean): Test {
  const keyOf = (value: unknown) => {
    if (typeof value === 'number') return value;
    if (typeof value === 'string') return collated ? undefined : `text ${value}`;
    return kindOf(value) === 'objectId' ? (value as { toHexString(): string }).toHexString() : undefined;
  };
  const keys = new Set(operands.map(keyOf));
  const tests = operands.map((operand) => matchesValue(operand, collated));
  const matchesAny = anyOf(tests);
  const matchesUnkeyed = anyOf(tests.filter((_, index) => keyOf(operands[index]) === undefined));

  return (value) => {
    const key = keyOf(value);
    return key === undefined ? matchesAny(value) : keys.has(key) || matchesUnkeyed(value);
  };
}
