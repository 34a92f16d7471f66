export type { Acknowledgeable } from './ack-window.js';
export type { ObserveOptions } from './observe.js';
export * from './reactive-model.js';
