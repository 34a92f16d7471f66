import { quote } from '@tailrace/core/internal';
import { usageError } from './usage-error.js';

export function parseCount(subject: string, text: string, most = 999_999_999): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw usageError(`${subject} must be a whole number from 1 to ${most}, but is ${quote(text)}.`);
}
