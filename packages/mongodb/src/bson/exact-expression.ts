import type { Document } from '@tailrace/core';
import { BsonType, elementsOf, type Element } from '@tailrace/core/internal';
import { typedValueOf } from './typed-value.js';
import type { Bson } from './library.js';

const FARTHEST_DATE = 8_640_000_000_000_000n;

type Rebuilt = { literal: unknown } | { expression: Document };

/**
 * An aggregation expression whose value is exactly this document. The driver cannot send raw bytes, and decoding and
 * encoding again would change number types, the order of numeric keys and dates outside JavaScript's range.
 */
export function exactExpression(document: Uint8Array, bson: Bson): Document {
  return expressionOf(rebuildContainer(document, false, bson));
}

/** An aggregation expression whose value is exactly this field's value. */
export function exactValue(element: Element, bson: Bson): Document {
  return expressionOf(rebuild(element, bson));
}

function expressionOf(rebuilt: Rebuilt): Document {
  return 'expression' in rebuilt ? rebuilt.expression : { $literal: rebuilt.literal };
}

function rebuild(element: Element, bson: Bson): Rebuilt {
  const { type, value } = element;
  if (type === BsonType.document || type === BsonType.array)
    return rebuildContainer(value, type === BsonType.array, bson);
  if (type === BsonType.date) {
    const ms = value.readBigInt64LE();
    if (ms > FARTHEST_DATE || ms < -FARTHEST_DATE) return { expression: { $toDate: ms } };
  }
  return { literal: typedValueOf(element, bson) ?? null };
}

function rebuildContainer(bytes: Uint8Array, isArray: boolean, bson: Bson): Rebuilt {
  const fields = elementsOf(bytes).map((element) => [element.name, rebuild(element, bson)] as const);
  const literals = fields.flatMap(([name, rebuilt]) =>
    'literal' in rebuilt ? [[name, rebuilt.literal] as const] : [],
  );
  if (literals.length === fields.length) {
    return { literal: isArray ? literals.map(([, literal]) => literal) : new Map(literals) };
  }
  if (isArray) return { expression: { $concatArrays: [fields.map(([, rebuilt]) => expressionOf(rebuilt))] } };
  // Unlike an object expression, `$arrayToObject` accepts names with dots and dollars.
  const pairs = fields.map(([name, rebuilt]) => ({ k: { $literal: name }, v: expressionOf(rebuilt) }));
  return { expression: { $arrayToObject: [pairs] } };
}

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
