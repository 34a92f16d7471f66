import { classifyMongoError, isTailraceError } from '@tailrace/core';

export type Check = 'topology' | 'version' | 'privileges' | 'store' | 'images' | 'oplog' | 'subscription';

/**
 * A `problem` stops delivery, and a `warning` may do so later. A `note` is a limit, or something that cannot be
 * checked.
 */
export type Finding =
  | { readonly check: Check; readonly level: 'ok'; readonly message: string }
  | {
      readonly check: Check;
      readonly level: 'note' | 'warning' | 'problem';
      readonly message: string;
      readonly fix: string;
    };

export const ok = (check: Check, message: string): Finding => ({ check, level: 'ok', message });

const withFix =
  (level: 'note' | 'warning' | 'problem') =>
  (check: Check, message: string, fix: string): Finding => ({ check, level, message, fix });

export const note = withFix('note');
export const warning = withFix('warning');
export const problem = withFix('problem');

export function isRefusal(error: unknown): boolean {
  return isTailraceError(error, 'UNAUTHORIZED') || classifyMongoError(error) === 'unauthorized';
}
