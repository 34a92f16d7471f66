export { blockingModel, type BlockingModel } from './blocking-model.js';
export { deliveryOf } from './delivery.js';
export type * from './subscribe-options.js';
