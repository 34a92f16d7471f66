import { bsonClassOf, kindOf } from '../values/kind.js';
import { MISSING } from './at-path.js';
import { UNSURE, type Test } from './verdict.js';

const NAME_OF_CODE = new Map<unknown, string>([
  [1, 'double'],
  [2, 'string'],
  [3, 'object'],
  [4, 'array'],
  [5, 'binData'],
  [7, 'objectId'],
  [8, 'bool'],
  [9, 'date'],
  [10, 'null'],
  [11, 'regex'],
  [14, 'symbol'],
  [16, 'int'],
  [17, 'timestamp'],
  [18, 'long'],
  [19, 'decimal'],
  [-1, 'minKey'],
  [127, 'maxKey'],
]);
const NAMES = new Set<unknown>(NAME_OF_CODE.values());
const NUMBERS = ['double', 'int', 'long', 'decimal'];

/**
 * `$type`. A decoded value may have had one of several BSON types, so the answer is certain only if the operand lists
 * all of those or none.
 */
export function hasType(operand: unknown): Test {
  const listed = [operand].flat().flatMap((type) => (type === 'number' ? NUMBERS : [NAME_OF_CODE.get(type) ?? type]));
  if (!listed.every((type) => NAMES.has(type))) return UNSURE;

  return (value) => {
    if (value === MISSING) return false;
    const possible = possibleTypes(value);
    if (!possible) return undefined;
    if (possible.every((type) => listed.includes(type))) return true;
    return possible.some((type) => listed.includes(type)) ? undefined : false;
  };
}

function possibleTypes(value: unknown): readonly string[] | undefined {
  const kind = kindOf(value);
  if (kind === 'string') return ['string', 'symbol'];
  if (kind !== 'number') return kind && [kind];
  if (typeof value === 'number') return Number.isInteger(value) ? ['double', 'int', 'long'] : ['double'];
  if (bsonClassOf(value) === 'Long') return ['long'];
  return bsonClassOf(value) === 'Decimal128' ? ['decimal'] : NUMBERS;
}
