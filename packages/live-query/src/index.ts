export { liveQueries, type LiveQueries, type LiveQueriesWithTotal } from './live-queries.js';
export type { LiveEvent, LiveQuery, LiveQueryWithTotal, TotalEvent } from './live-query.js';
export { mergeQueries, type MergedQuery } from './merge/merge-queries.js';
export type { LiveQueryOptions } from './options.js';
export { serveEvents, type ServeOptions } from './sse/serve-events.js';
