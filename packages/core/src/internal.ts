// `@tailrace/core/internal`: plumbing that Tailrace's own packages share. Any release may change or remove any of it.

export * from './async/abort.js';
export * from './async/backoff.js';
export * from './async/concurrency.js';
export { renewDeadline, withDeadline } from './async/deadline.js';
export * from './async/timers.js';
export * from './async/wait.js';

export * from './bson/bson-type.js';
export * from './bson/deep-freeze.js';
export * from './bson/elements.js';
export * from './bson/plain-replies.js';
export * from './bson/value-key.js';

export { ADD_A_SOURCE } from './capabilities/capability.js';
export { joinRequest, splitRequest } from './contracts/adapter.js';
export { refOf } from './contracts/change.js';

export { chunks } from './delivery/chunks.js';
export type * from './delivery/deliver.js';
export * from './delivery/memory-budget.js';
export * from './delivery/memory-shares.js';
export * from './delivery/watermark.js';
export { Work, type Call } from './delivery/work.js';

export * from './driver-internals/pinned-connection.js';
export { markTokenFailures } from './driver-internals/token-failures.js';

export * from './errors/describe.js';
export { errorOfWriteFailure, mongoCodeOf } from './errors/mongodb-errors.js';
export { redact } from './errors/redact.js';

export { modelOf, supervisorOf } from './life-cycle/model.js';
export {
  describeAwaited,
  describeHistoryLow,
  describeTakeovers,
  describeWait,
  SUSPENDED,
} from './life-cycle/reasons.js';
export { unknownId } from './life-cycle/stored-admin.js';
export * from './life-cycle/stored-description.js';
export {
  definitionOf,
  MOST_PARTITIONS,
  parseDefinition,
  SUBSCRIPTION_OPTIONS,
} from './life-cycle/subscription-options.js';
export { closedError, duplicateId, Supervisor, type SupervisionOptions } from './life-cycle/supervisor.js';

export * from './options/check.js';
export * from './options/connection.js';
export * from './options/database.js';
export { parseDuration } from './options/duration.js';
export * from './options/near-names.js';

export { processWide } from './process-wide.js';

export { hasBulkMethod, type BulkMethod } from './store/bulk-methods.js';
export * from './store/check-store.js';
export * from './store/key-segment.js';
export { corruptRecord, field, isNewerFormat, type RecordFormat } from './store/record-format.js';
export * from './store/records.js';
export { MOST_IN_BATCH, putInBatches } from './store/write-batches.js';
