export { fromModel, type ChangeOf, type FromModelOptions, type ModelSource } from './from-model.js';
export type { HydratedOf, LeanOf, ModelLike, SessionOf, WhereOf } from './model-types.js';
export type * from './options.js';
