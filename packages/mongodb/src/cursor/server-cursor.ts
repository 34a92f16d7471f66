import type { Collation, Document } from '@tailrace/core';
import type { Db } from 'mongodb';
import type { Key } from '../position/key.js';

/** How long the server holds an empty reply back. `caughtUp` on an idle source waits for one. */
export const QUIET_REPLY_MS = 500;
export const BATCH_SIZE = 2000;
/** Events are decoded this many at a time, so that they are garbage before the collector would have to move them. */
export const SLICE = 250;

/** What a cursor asks the server for. */
export interface StreamQuery {
  /** The options of the `$changeStream` stage. */
  readonly stage: Document;
  /** The stages that follow it. */
  readonly pipeline: readonly Document[];
  readonly collation: Collation | undefined;
}

/** Adds the stage that splits a change over 16 MB. The strict Stable API refuses it, and all but such a change works then. */
export function withSplitStage(db: Db, query: StreamQuery): StreamQuery {
  if (db.client.options.serverApi?.strict) return query;
  return { ...query, pipeline: [...query.pipeline, { $changeStreamSplitLargeEvent: {} }] };
}

/** An event's undecoded bytes, or the resume token of an empty reply. */
export type Entry = Buffer | Key;

/** What a cursor shows of the server's replies, to the code that watches for silence. */
export interface CursorActivity {
  /** It rises with each event or reply, empty ones included. */
  readonly replies: number;
  /** The token of the last reply, if that was empty. */
  readonly token: Key | undefined;
  /** The cursor is asking the server for nothing, because its reader is behind. */
  readonly isPaused: boolean;
}

/** One cursor on the server. It reads ahead without decoding, so the server fills a batch while the last is handled. */
export interface ServerCursor extends CursorActivity {
  /** The next entries. After the last it throws the cursor's error. It gives `undefined` if there was none, or on abort. */
  take(signal: AbortSignal): Promise<Entry[] | undefined>;
  /** It never rejects, but may wait long for a dead server. `isGivenUp`: the watchdog has found it silent or stuck. */
  close(isGivenUp: boolean): Promise<void>;
}
