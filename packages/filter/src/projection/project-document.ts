import type { Document } from '@tailrace/core';
import { copyInstance } from '../driver-internals/copy-instance.js';
import { fieldsOf, isDocument } from '../values/kind.js';
import type { FieldTree, Projection } from './parse-projection.js';

const HIDDEN = Symbol('hidden');

/**
 * Projects a document as `find` does. A number in a path is a name, never an index. The result shares values with the
 * input.
 */
export function projectDocument({ keeps, tree }: Projection, document: Document): Document {
  return projectValue(document, tree, keeps) as Document;
}

function projectValue(value: unknown, place: FieldTree | true | undefined, keeps: boolean): unknown {
  if (place === true) return keeps ? value : HIDDEN;
  if (place && Array.isArray(value)) {
    return value.map((item) => projectValue(item, place, keeps)).filter((item) => item !== HIDDEN);
  }
  const fields = place && fieldsOf(value);
  if (!place || !fields) return keeps ? HIDDEN : value;

  const entries: [string, unknown][] = [];
  for (const name of Object.keys(fields)) {
    const field = projectValue(fields[name], place.get(name), keeps);
    if (field !== HIDDEN) entries.push([name, field]);
  }
  const projected = Object.fromEntries(entries);
  return isDocument(value) ? projected : asDecoded(value as Document, projected);
}

/** The driver would decode the projected fields as a `DBRef` if they still include `$ref` and `$id`. */
function asDecoded(reference: Document, projected: Document): Document {
  const { $ref: collection, $id: oid, $db: db, ...fields } = projected;
  if (collection === undefined || oid === undefined) return projected;
  return copyInstance(reference, { collection, oid, db, fields });
}
