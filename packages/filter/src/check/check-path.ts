import { invalidOption } from '@tailrace/core/internal';

// A path becomes a regular expression with a group for each part, and the server limits its length and depth.
const LONGEST = 1000;
const MOST_PARTS = 50;
const REFERENCE_FIELDS = ['$ref', '$id', '$db'];

export function isReferenceField(name: string): boolean {
  return REFERENCE_FIELDS.includes(name);
}

export function isWithinLimits(path: string): boolean {
  return path.length <= LONGEST && path.split('.').length <= MOST_PARTS;
}

export function checkPath(name: string, path: unknown): asserts path is string {
  if (typeof path !== 'string' || path.includes('\0') || path.split('.').includes('')) {
    throw invalidOption(name, 'a field path such as "address.city"', path);
  }
  if (!isWithinLimits(path)) {
    throw invalidOption(name, `a field path of at most ${LONGEST} characters and ${MOST_PARTS} parts`, path);
  }
}
