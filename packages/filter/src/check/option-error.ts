import { TailraceError } from '@tailrace/core';
import { nearNames, quote } from '@tailrace/core/internal';

/** The message is `name` followed by `problem`, which should end with the fix. */
export function optionError(name: string, problem: string): TailraceError {
  return new TailraceError('INVALID_OPTIONS', `${name} ${problem}`);
}

/** Names a member as the user's code would: `a.b`, `a[0]` or `a["b.c"]`. */
export function memberName(owner: string, key: string | number): string {
  if (typeof key === 'number') return `${owner}[${key}]`;
  return /^[A-Za-z_$][\w$]{0,99}$/.test(key) ? `${owner}.${key}` : `${owner}[${quote(key)}]`;
}

export function suggest(typed: string, known: Iterable<string>, otherwise: string): string {
  const [near] = nearNames(typed, known);
  return near === undefined ? otherwise : `Did you mean "${near}"?`;
}
