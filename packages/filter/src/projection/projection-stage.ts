import type { Document } from '@tailrace/core';
import { KEPT_FIELDS, POST_IMAGE, PRE_IMAGE } from '../stream/event-fields.js';
import type { Projection } from './parse-projection.js';

const OTHER_FIELDS = [...KEPT_FIELDS, 'updateDescription', 'lsid', 'txnNumber'];

export function projectionStage({ keeps, paths }: Projection): Document {
  const inImages = [POST_IMAGE, PRE_IMAGE].flatMap((image) => paths.map((path) => `${image}.${path}`));
  if (!keeps) return { $unset: inImages };
  return { $project: Object.fromEntries([...OTHER_FIELDS, ...inImages].map((path) => [path, true])) };
}
