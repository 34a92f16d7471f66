// `@tailrace/blocking/internal`: plumbing that Tailrace's other models share. Any release may change or remove any of
// it.

export { Barriers } from './barriers.js';
export { BARRIER_OPTIONS, barrierPlanOf, timeoutOf, type BarrierPlan } from './delivery-plan.js';
export { deliveryOf } from './delivery.js';
export { HeldChange } from './held-change.js';
export { SchemaCheck } from './schema-check.js';
export { validatorOf, type Validate } from './schema.js';
export { Waits } from './waits.js';
