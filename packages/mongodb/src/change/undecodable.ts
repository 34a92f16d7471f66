import { describeChange, messageOf, TailraceError, type ChangeRef, type UndecodableItem } from '@tailrace/core';

/** `kind` is what it was: an insert, say, or a row. */
export function undecodable(kind: string, change: ChangeRef, cause: unknown): UndecodableItem {
  const message =
    `The ${kind} of ${describeChange(change)} cannot be decoded: ${messageOf(cause)}. Leave the field out with ` +
    "filter.project, or pass over the change with onFailure: 'skip'.";
  const error = new TailraceError('UNDECODABLE_CHANGE', message, { cause });
  return { kind: 'undecodable', change, error, position: change.position };
}
