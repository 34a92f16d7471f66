export * from './contracts/change.js';
export type * from './contracts/checkpoint-store.js';
export type * from './contracts/feed.js';
export type * from './contracts/filter.js';
export type * from './contracts/notice.js';
export type * from './contracts/position.js';

export * from './capabilities/capability.js';
export * from './capabilities/checkpoints.js';
export * from './capabilities/codec.js';
export * from './capabilities/head.js';
export * from './capabilities/positions.js';
export * from './capabilities/quiet-positions.js';

export * from './errors/describe.js';
export * from './errors/redact.js';
export * from './errors/tailrace-error.js';

export * from './options/check.js';
export * from './options/duration.js';
export * from './options/near-names.js';
