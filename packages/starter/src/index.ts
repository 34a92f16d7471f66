export type { GapEvent, HandlerContext, RetryOptions, SnapshotEvent, SubscribeOptions } from '@tailrace/blocking';
export { Checkpoints, Codec, defineCapability, Head, isTailraceError, memoryStore } from '@tailrace/core';
export { Positions, QuietPositions, Snapshots, TailraceError } from '@tailrace/core';
export type { Admin, Change, ChangeType, CheckpointStore, Description, Duration, ErrorCode } from '@tailrace/core';
export type { Filter, InsertChange, Notice, Position, Start, Status, StoreRecord, Subscription } from '@tailrace/core';
export { mongoStore } from '@tailrace/store-mongodb';
export { createTailrace, type Tailrace } from './create-tailrace.js';
export type { Logger } from './log-notices.js';
export type { ClientLike, TailraceOptions } from './options.js';
