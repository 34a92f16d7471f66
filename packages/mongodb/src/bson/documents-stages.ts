import type { Document } from '@tailrace/core';
import { exactExpression } from './exact-expression.js';
import type { Bson } from './library.js';

/** Keeps a command well under the server's limit of 16 MB. A larger document gets a stage of its own. */
const MOST_BYTES = 4 * 1024 * 1024;

/**
 * Yields `$documents` stages that together produce these documents, exactly and in order. `wrap` can embed each
 * document in another.
 */
export function* documentsStages(
  documents: readonly Uint8Array[],
  bson: Bson,
  wrap: (expression: Document, index: number) => Document = (expression) => expression,
): Generator<Document> {
  let group: Document[] = [];
  let bytes = 0;
  for (const [index, document] of documents.entries()) {
    if (group.length > 0 && bytes + document.length > MOST_BYTES) {
      yield { $documents: group };
      [group, bytes] = [[], 0];
    }
    group.push(wrap(exactExpression(document, bson), index));
    bytes += document.length;
  }
  if (group.length > 0) yield { $documents: group };
}
