// The stages that project a change event's images, and those that protect what Tailrace must still read afterwards.

import type { Document } from '@tailrace/core';
import type { Projection } from '../projection/parse-projection.js';
import { pathsRead, type Paths } from '../query/paths-read.js';
import {
  DEFERRED_EVENT,
  DEFERRED_TYPE,
  KEPT_FIELDS,
  KEPT_VALUES,
  POST_IMAGE,
  PRE_IMAGE,
  SUBJECT,
  TRANSACTION_FIELDS,
} from './event-fields.js';

/**
 * Runs before the event is reshaped. It records an empty lookup, and for events of these types copies what `where`
 * reads.
 */
export function keepSubject(types: readonly string[], reads: Paths): Document {
  const copy = reads === 'all' ? `$${POST_IMAGE}` : copyOf(reads);
  const subject = { $cond: [{ $in: ['$operationType', types] }, copy, '$$REMOVE'] };
  return { $set: { [SUBJECT]: { $cond: [isNull(POST_IMAGE), null, subject] } } };
}

/**
 * Runs after the event is reshaped, and restores a null image. A projection removes a null, and `$set` makes it a
 * document.
 */
export function restoreEmptyLookup(): Document {
  return { $set: { [POST_IMAGE]: { $cond: [isNull(SUBJECT), null, `$${POST_IMAGE}`] } } };
}

/** Copies whole top-level fields, because a deeper projection drops array elements and so shifts the others. */
function copyOf(paths: readonly string[]): Document {
  const fields = paths.map((path) => path.split('.')[0]!);
  return Object.fromEntries(fields.map((field) => [field, `$${POST_IMAGE}.${field}`]));
}

function isNull(field: string): Document {
  return { $eq: [{ $type: `$${field}` }, 'null'] };
}

/** Whether the user's checked stages could hide or alter an event because of its document. */
export function dependsOnImage(pipeline: readonly Document[]): boolean {
  return pipeline.some((stage) => {
    const paths = '$match' in stage ? pathsRead(stage.$match) : 'all';
    return paths === 'all' || paths.some((path) => path.split('.')[0] === POST_IMAGE);
  });
}

/** Wraps an update whose lookup found nothing in a control event, which every later stage passes. */
export function deferEmptyLookup(): Document {
  const isEmpty = { $eq: [{ $type: `$${POST_IMAGE}` }, 'null'] };
  const deferred = { ...KEPT_VALUES, operationType: DEFERRED_TYPE, [DEFERRED_EVENT]: '$$ROOT' };
  return { $replaceWith: { $cond: [isEmpty, deferred, '$$ROOT'] } };
}

const OTHER_FIELDS = [...KEPT_FIELDS, ...TRANSACTION_FIELDS, 'updateDescription'];

export function projectionStage({ keeps, paths }: Pick<Projection, 'keeps' | 'paths'>): Document {
  const inImages = [POST_IMAGE, PRE_IMAGE].flatMap((image) => paths.map((path) => `${image}.${path}`));
  if (!keeps) return { $unset: inImages };
  return { $project: Object.fromEntries([...OTHER_FIELDS, ...inImages].map((path) => [path, true])) };
}
