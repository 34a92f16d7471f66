import {
  isTailraceError,
  messageOf,
  quote,
  TailraceError,
  type FeedRequest,
  type GapItem,
  type Position,
} from '@tailrace/core';
import { dateOf } from '../position/position.js';

/** `unknown`: it may pass, or it may be a filter that the server cannot run on one change. */
export type Trouble = 'transient' | 'history-lost' | 'fatal' | 'unknown';

export const Code = { unauthorized: 13, noMatchingDocument: 47, maxTimeExpired: 50, tooLarge: 10334 } as const;

/** On opening, and when the oplog overtakes an open cursor. */
const HISTORY_LOST = new Set([286, 136]);
/** A missing privilege, wrong credentials, and Atlas's code for both. */
const REFUSED = new Set([13, 18, 8000]);
/** Standalone; view or time series; internal namespace; and how servers without the stages answer. */
const UNSUPPORTED = new Set([40573, 166, 73, 40324, 115, 303]);
/** A stage that the Stable API lacks, and a change over 16 MB that could therefore not be split. */
const OUTSIDE_STRICT_API = new Set([323, Code.tooLarge]);
/** Elections, shutdowns, unreachable members, stale routing, and cursors or operations that were killed. */
const TRANSIENT = new Set([
  6, 7, 43, 50, 63, 89, 91, 133, 134, 150, 175, 189, 211, 234, 237, 262, 9001, 10107, 11600, 11601, 11602, 13388, 13435,
  13436,
]);
const RESUMABLE = 'ResumableChangeStreamError';
const TRANSIENT_NAME = /Network|ServerSelection|PoolCleared|WaitQueueTimeout|OperationTimeout|ServerClosed/;
const CLIENT_CLOSED_NAME = /^Mongo(NotConnected|TopologyClosed|ClientClosed)Error$/;
const FOREIGN_VALUE_NAME = 'BSONVersionError';

/** By shape and by name, since the error may come from another copy of the driver. */
interface DriverError {
  readonly name?: string;
  readonly code?: unknown;
  readonly errorLabels?: readonly string[];
}

/** The server's error code, or NaN. */
export function codeOf(error: unknown): number {
  const code = (error as DriverError | undefined)?.code;
  return typeof code === 'number' ? code : NaN;
}

export function transientError(message: string): Error {
  return Object.assign(new Error(message), { errorLabels: [RESUMABLE] });
}

export function troubleOf(error: unknown): Trouble {
  if (isTailraceError(error)) return 'fatal';
  const { name = '', errorLabels = [] } = (error ?? {}) as DriverError;
  if (name === FOREIGN_VALUE_NAME) return 'fatal';
  const code = codeOf(error);
  if (HISTORY_LOST.has(code)) return 'history-lost';
  if (REFUSED.has(code) || UNSUPPORTED.has(code) || code === Code.noMatchingDocument) return 'fatal';
  if (OUTSIDE_STRICT_API.has(code) || CLIENT_CLOSED_NAME.test(name)) return 'fatal';
  const resumable = TRANSIENT.has(code) || errorLabels.includes(RESUMABLE);
  return resumable || TRANSIENT_NAME.test(name) ? 'transient' : 'unknown';
}

export function fatalError(cause: unknown, database: string, { id, source }: FeedRequest): TailraceError {
  if (isTailraceError(cause)) return cause;
  const foreign = foreignValue(cause);
  if (foreign) return foreign;
  const code = codeOf(cause);
  const subject = `${quote(source.collection)} in the database ${quote(database)}`;
  const said = `The server said: ${messageOf(cause).slice(0, 300)}`;
  if (REFUSED.has(code)) {
    const scope = typeof source.collection === 'string' ? 'the collection' : 'the whole database';
    const advice = `Check the credentials, and grant the actions changeStream and find on ${scope}, as the role read does.`;
    return new TailraceError('UNAUTHORIZED', `This user may not watch ${subject}. ${advice} ${said}`, { cause });
  }
  if (UNSUPPORTED.has(code)) {
    const advice = 'Watch an ordinary collection, outside admin, config and local, on MongoDB 7.0 or later.';
    return new TailraceError('UNSUPPORTED_SOURCE', `${subject} cannot be watched. ${advice} ${said}`, { cause });
  }
  if (code === Code.noMatchingDocument) {
    const message =
      `${quote(id)} uses exact images, and the server has none for a change to ${subject}: it was made before images ` +
      "were enabled, or they have expired. Subscribe with images: 'latest' to go on without losing a change.";
    return new TailraceError('IMAGES_MISSING', message, { cause });
  }
  if (OUTSIDE_STRICT_API.has(code)) {
    const advice = 'If the client has serverApi.strict, remove that, or give createTailrace a url.';
    return new TailraceError('SOURCE_FAILED', `${quote(id)} cannot read ${subject}. ${advice} ${said}`, { cause });
  }
  const message = CLIENT_CLOSED_NAME.test((cause as DriverError | undefined)?.name ?? '')
    ? `The client was closed while ${quote(id)} was using it. Close Tailrace before its client.`
    : `${quote(id)} cannot read ${subject}. If a change makes the filter fail, mend the filter. ${said}`;
  return new TailraceError('SOURCE_FAILED', message, { cause });
}

/** Set if the driver has refused a user's value, which came from another major of it. */
export function foreignValue(cause: unknown): TailraceError | undefined {
  if ((cause as DriverError | undefined)?.name !== FOREIGN_VALUE_NAME) return undefined;
  const message =
    `The filter holds a value, such as an ObjectId, from another major of the driver than the client's: ` +
    `${messageOf(cause)}. Make it with the client's own driver, which for Mongoose's client is mongoose.mongo.`;
  return new TailraceError('INVALID_OPTIONS', message, { cause });
}

export function historyLost(id: string, position: Position, cause: unknown): TailraceError {
  return new TailraceError(
    'HISTORY_LOST',
    `${quote(id)} needs the changes since ${dateOf(position).toISOString()}, and the oplog no longer reaches back ` +
      "that far. Rebuild with onHistoryLost: 'snapshot', or accept the gap with onHistoryLost: 'skip' or " +
      "admin(id).reset({ to: 'now' }). `tailrace reset` does either from a shell. A larger oplog lasts longer.",
    { cause },
  );
}

export function collectionDropped(id: string, { collection, reason }: GapItem, when: string): TailraceError {
  return new TailraceError(
    'COLLECTION_DROPPED',
    `${quote(collection)}, which ${quote(id)} watches, was ${reason} ${when}. No change reports the documents that ` +
      "went or came with it. Rebuild with onDrop: 'snapshot', or go on with onDrop: 'skip'.",
  );
}
