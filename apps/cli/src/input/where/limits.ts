import { usageError } from '../usage.js';

export const LARGEST_BYTES = 1024 * 1024;
const DEEPEST = 100;

export function checkSize(flag: string, bytes: number): void {
  if (bytes <= LARGEST_BYTES) return;
  throw usageError(`${flag} is larger than 1 MiB. Use a range in place of a long list, or split the list.`);
}

export function checkDepth(flag: string, depth: number): void {
  if (depth > DEEPEST) throw usageError(`${flag} is nested more than ${DEEPEST} levels deep. Flatten it.`);
}
