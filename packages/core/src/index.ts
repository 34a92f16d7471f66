// The public API: what a program, a store, a wrapper or a source needs. Plumbing is in internal.ts.

export { feedOf, layerOf } from './contracts/adapter.js';
export type * from './contracts/backfill.js';
export { CHANGE_TYPES } from './contracts/change.js';
export type { Change, ChangeRef, ChangeType, Delivered, Document } from './contracts/change.js';
export type { IdOf, InsertChange, UpdateDescription } from './contracts/change.js';
export type * from './contracts/checkpoint-store.js';
export type * from './contracts/context.js';
export type * from './contracts/dead-letter.js';
export type * from './contracts/definition.js';
export type * from './contracts/feed.js';
export type * from './contracts/filter.js';
export type * from './contracts/handler-context.js';
export type * from './contracts/notice.js';
export type * from './contracts/position.js';
export type * from './contracts/reader.js';
export type * from './contracts/sink.js';
export type * from './contracts/status.js';

export { capabilities, defineCapability, offer, requireCapability } from './capabilities/capability.js';
export type { Capability, Capable, Offer } from './capabilities/capability.js';
export * from './capabilities/backfills.js';
export * from './capabilities/checkpoints.js';
export * from './capabilities/codec.js';
export * from './capabilities/controls.js';
export * from './capabilities/cursors.js';
export * from './capabilities/history.js';
export * from './capabilities/observation.js';
export * from './capabilities/parking.js';
export * from './capabilities/peers.js';
export * from './capabilities/point-in-time.js';
export * from './capabilities/queries.js';
export * from './capabilities/snapshots.js';
export * from './capabilities/source.js';
export * from './capabilities/transactions.js';

export { classifyMongoError, type MongoErrorKind } from './errors/mongodb-errors.js';
export * from './errors/tailrace-error.js';

export { wrappable } from './store/bulk-methods.js';
export { memoryStore } from './store/memory-store.js';

export type { DrainOptions, DrainResult } from './life-cycle/drain.js';
export type { Health } from './life-cycle/health.js';
export type { Model, ModelOptions } from './life-cycle/model.js';
export type { SubscriptionOptions } from './life-cycle/subscription-options.js';
export type { Admin, Subscription } from './life-cycle/subscription.js';
export type { SupervisorOptions } from './life-cycle/supervisor.js';
export type { ConnectionLike } from './options/connection.js';
export type { Duration } from './options/duration.js';
export type { Size } from './options/size.js';

export * from './deprecated.js';
