// This folder runs in browsers, so it imports nothing from outside itself.
export { ClientError, type ClientErrorCode } from './client-error.js';
export { connect, type LiveStore } from './connect.js';
export type { Json, JsonDocument, JsonValue } from './json.js';
export type { ConnectOptions } from './options.js';
export type { Row, Snapshot, Status } from './snapshot.js';
