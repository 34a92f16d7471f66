export { blockingModel, type BlockingModel } from './blocking-model.js';
export { Barriers } from './barriers.js';
export { BARRIER_OPTIONS, barrierPlanOf, type BarrierPlan } from './delivery-plan.js';
export { deliveryOf } from './delivery.js';
export type * from './subscribe-options.js';
export * from './schema.js';
