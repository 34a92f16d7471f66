import type { Document } from '@tailrace/core';
import type { Paths } from '../query/paths-read.js';
import { POST_IMAGE, SUBJECT } from './event-fields.js';

/** Before the event is reshaped: notes an empty lookup, and for events of these types copies what `where` reads. */
export function keepSubject(types: readonly string[], reads: Paths): Document {
  const copy = reads === 'all' ? `$${POST_IMAGE}` : copyOf(reads);
  const subject = { $cond: [{ $in: ['$operationType', types] }, copy, '$$REMOVE'] };
  return { $set: { [SUBJECT]: { $cond: [isNull(POST_IMAGE), null, subject] } } };
}

/** After it: keeping some fields of a null removes it, and setting one turns it into a document. */
export function restoreEmptyLookup(): Document {
  return { $set: { [POST_IMAGE]: { $cond: [isNull(SUBJECT), null, `$${POST_IMAGE}`] } } };
}

/** Whole top-level fields, since a deeper projection drops array elements and so moves the others. */
function copyOf(paths: readonly string[]): Document {
  const fields = paths.map((path) => path.split('.')[0]!);
  return Object.fromEntries(fields.map((field) => [field, `$${POST_IMAGE}.${field}`]));
}

function isNull(field: string): Document {
  return { $eq: [{ $type: `$${field}` }, 'null'] };
}
