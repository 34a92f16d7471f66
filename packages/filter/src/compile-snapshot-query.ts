import type { Document, Filter } from '@tailrace/core';
import { parseProjection } from './projection/parse-projection.js';
import { POST_IMAGE } from './stream/event-fields.js';
import { projectionStage } from './stream/image-stages.js';

export interface SnapshotQuery {
  /** Stages for an aggregation on the collection. */
  readonly stages: readonly Document[];
  /** Whether they leave some documents out. */
  readonly selects: boolean;
  /** Whether each result has the form `{ _id, documentKey, fullDocument }`, instead of being the document itself. */
  readonly wraps: boolean;
}

/**
 * Compiles the part of a checked filter that applies to existing documents: `where` and `project`. `shardKey` lists the
 * paths that the document key has besides `_id`.
 */
export function compileSnapshotQuery({ where, project }: Filter, shardKey: readonly string[]): SnapshotQuery {
  const selects = where !== undefined && Object.keys(where).length > 0;
  const projection = project && parseProjection(project);
  // Wrapping keeps the document key safe from the projection, and lets the snapshot use the same stage as the stream.
  const wraps = projection !== undefined || shardKey.length > 0;
  const stages = [
    ...(selects ? [{ $match: where }] : []),
    ...(wraps ? [{ $replaceWith: { _id: '$_id', documentKey: keyOf(shardKey), [POST_IMAGE]: '$$ROOT' } }] : []),
    ...(projection ? [projectionStage(projection)] : []),
  ];
  return { stages, selects, wraps };
}

/**
 * Builds the document key as a change event has it: the shard key first, each dotted path as one name, and no missing
 * field.
 */
function keyOf(shardKey: readonly string[]): Document {
  if (shardKey.length === 0) return { _id: '$_id' };
  const pairs = [...new Set([...shardKey, '_id'])].map((path) => ({ k: { $literal: path }, v: `$${path}` }));
  return { $arrayToObject: { $filter: { input: pairs, cond: { $ne: [{ $type: '$$this.v' }, 'missing'] } } } };
}
