// `@tailrace/filter/internal`: what a source needs to serve many filters from one cursor. Any release may change it.

export { commonProjection, commonProjectionStages } from './local/common-projection.js';
export { FilterIndex } from './local/filter-index.js';
export { foldFilters } from './local/fold.js';
export { compileLocalFilter, type LocalFilter } from './local/local-filter.js';
export { POST_IMAGE, PRE_IMAGE } from './stream/event-fields.js';
