// When this process applies the filters' projections, the server can still leave out the fields that none of them uses.

import type { Document } from '@tailrace/core';
import { projectionStage } from '../stream/image-stages.js';
import type { LocalFilter } from './local-filter.js';

interface PathList {
  readonly keeps: boolean;
  readonly paths: readonly string[];
}

/**
 * A projection for `find` that keeps all that these filters read or deliver, and `_id` and the paths in `alsoRead`. It is
 * `undefined` if that may be the whole document.
 */
export function commonProjection(filters: readonly LocalFilter[], alsoRead: readonly string[]): Document | undefined {
  const common = commonPaths(filters, alsoRead);
  return common && Object.fromEntries(common.paths.map((path) => [path, common.keeps]));
}

/** The same for the images of change events. */
export function commonProjectionStages(filters: readonly LocalFilter[]): Document[] {
  const common = commonPaths(filters, []);
  return common ? [projectionStage(common)] : [];
}

/** A field that is read is kept whole, because a deeper projection drops array elements and so shifts the others. */
function commonPaths(filters: readonly LocalFilter[], alsoRead: readonly string[]): PathList | undefined {
  const read = new Set(['_id', ...alsoRead.map(fieldOf)]);
  const projections: PathList[] = [];
  for (const { plan, projection } of filters) {
    if (!projection || plan.reads === 'all') return undefined;
    for (const path of plan.reads) read.add(fieldOf(path));
    projections.push(projection);
  }

  const [first] = projections;
  if (!first || projections.some(({ keeps }) => keeps !== first.keeps)) return undefined;
  const paths = first.keeps
    ? [...new Set([...read, ...projections.flatMap((each) => each.paths.map(fieldOf))])]
    : first.paths.filter((path) => !read.has(fieldOf(path)) && projections.every((each) => each.paths.includes(path)));
  return paths.length > 0 ? { keeps: first.keeps, paths } : undefined;
}

const fieldOf = (path: string) => path.split('.')[0]!;
