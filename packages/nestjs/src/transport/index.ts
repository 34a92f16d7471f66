export { TailraceClient } from './client/client.js';
export { TailraceRecord, TailraceRecordBuilder, type RecordOptions } from './client/record.js';
export type { TailraceEvents, TailraceStatus } from './connection.js';
export type {
  ConnectionOptions,
  EventPatternOptions,
  MessagePatternOptions,
  TailraceClientOptions,
  TailraceServerOptions,
} from './options.js';
export { TailraceContext } from './server/context.js';
export { TAILRACE_TRANSPORT, TailraceServer } from './server/server.js';
