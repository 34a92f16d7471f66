// `@tailrace/blocking/internal`: plumbing that Tailrace's other models, the mirror, the sync and messaging share. Any release may
// change or remove any of it.

export { Barriers } from './barriers.js';
export { BARRIER_OPTIONS, barrierPlanOf, keepsPath, timeoutOf, type BarrierPlan } from './delivery-plan.js';
export { deliveryOf } from './delivery.js';
export { HeldChange } from './held-change.js';
export { SchemaCheck } from './schema-check.js';
export { describeIssues, validatorOf, type Validate } from './schema.js';
export * from './verifying/compare-settings.js';
export * from './verifying/wait-for-copy.js';
export * from './verifying/watch-writes.js';
export { Waits } from './waits.js';
