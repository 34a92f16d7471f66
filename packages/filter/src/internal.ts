// `@tailrace/filter/internal`: what a source needs for backfills and for shared cursors. Any release may change it.

export { checkBackfillQuery } from './check/check-backfill.js';
export { commonProjection, commonProjectionStages } from './local/common-projection.js';
export { FilterIndex } from './local/filter-index.js';
export { foldFilters } from './local/fold.js';
export { compileLocalFilter, type LocalFilter } from './local/local-filter.js';
export { POST_IMAGE, PRE_IMAGE } from './stream/event-fields.js';
