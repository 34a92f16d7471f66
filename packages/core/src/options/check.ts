import { quote } from '../errors/describe.js';
import { TailraceError } from '../errors/tailrace-error.js';
import { nearNames } from './near-names.js';

/** The error for an option that is not what it must be, as in "`batch.size` must be a whole number". */
export function invalidOption(name: string, expected: string, value: unknown): TailraceError {
  return new TailraceError('INVALID_OPTIONS', `${name} must be ${expected}, but is ${quote(value)}.`);
}

export function unknownOption(owner: string, key: string, known: readonly string[]): TailraceError {
  const [near] = nearNames(key, known);
  const advice = near === undefined ? `The options are: ${known.join(', ')}.` : `Did you mean "${near}"?`;
  return new TailraceError('INVALID_OPTIONS', `${owner} has no option ${quote(key)}. ${advice}`);
}

/** Refuses anything but an object that has known keys only. */
export function checkKeys(owner: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw invalidOption(owner, 'given an object of options', options);
  }
  const stray = Object.keys(options).find((key) => !known.includes(key));
  if (stray !== undefined) throw unknownOption(owner, stray, known);
}

export function checkChoice<const T>(name: string, value: unknown, choices: readonly T[]): T {
  const chosen = choices.find((choice) => choice === value);
  if (chosen === undefined) throw invalidOption(name, `one of ${choices.map(quote).join(', ')}`, value);
  return chosen;
}

export function checkCount(name: string, value: unknown): number {
  if (typeof value === 'number' && Number.isSafeInteger(value) && value >= 1) return value;
  throw invalidOption(name, 'a whole number from 1', value);
}

/** Lets `undefined` through. */
export function checkFunction<T>(name: string, value: T): T {
  if (value === undefined || typeof value === 'function') return value;
  throw invalidOption(name, 'a function', value);
}
