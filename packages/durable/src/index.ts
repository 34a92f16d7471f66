export { durable, type CheckpointOptions, type DurableOptions } from './durable.js';
