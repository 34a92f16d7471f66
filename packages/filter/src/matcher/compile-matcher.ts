import type { Collation, Document } from '@tailrace/core';

/** `true` or `false` only where it is certain to agree with the server's `find`; `undefined` means ask the server. */
export function compileMatcher(_where: Document, _collation?: Collation): (document: Document) => boolean | undefined {
  return () => undefined;
}
