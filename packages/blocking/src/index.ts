export { blockingModel, type BlockingModel } from './blocking-model.js';
export type { SchemaIssue, SchemaResult, StandardSchema } from './schema.js';
export type * from './subscribe-options.js';

export * from './deprecated.js';
