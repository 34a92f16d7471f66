import type { Document, Filter } from '@tailrace/core';
import { parseProjection } from './projection/parse-projection.js';
import { projectionStage } from './projection/projection-stage.js';
import { POST_IMAGE } from './stream/event-fields.js';

export interface SnapshotQuery {
  /** Stages for an aggregation on the collection. */
  readonly stages: readonly Document[];
  /** Whether they leave some documents out. */
  readonly selects: boolean;
  /** Whether a result is `{ _id, documentKey, fullDocument }`, and not the document itself. */
  readonly wraps: boolean;
}

/**
 * The part of a checked filter that applies to existing documents: `where` and `project`. `shardKey` lists the paths
 * that the document key has beside `_id`.
 */
export function compileSnapshotQuery({ where, project }: Filter, shardKey: readonly string[]): SnapshotQuery {
  const selects = where !== undefined && Object.keys(where).length > 0;
  const projection = project && parseProjection(project);
  // The key must outlive the projection, which is then the very stage that the stream uses.
  const wraps = projection !== undefined || shardKey.length > 0;
  const stages = [
    ...(selects ? [{ $match: where }] : []),
    ...(wraps ? [{ $replaceWith: { _id: '$_id', documentKey: keyOf(shardKey), [POST_IMAGE]: '$$ROOT' } }] : []),
    ...(projection ? [projectionStage(projection)] : []),
  ];
  return { stages, selects, wraps };
}

/** As in a change event: the shard key first, a dotted path as one name, and nothing for a missing field. */
function keyOf(shardKey: readonly string[]): Document {
  if (shardKey.length === 0) return { _id: '$_id' };
  const pairs = [...new Set([...shardKey, '_id'])].map((path) => ({ k: { $literal: path }, v: `$${path}` }));
  return { $arrayToObject: { $filter: { input: pairs, cond: { $ne: [{ $type: '$$this.v' }, 'missing'] } } } };
}
