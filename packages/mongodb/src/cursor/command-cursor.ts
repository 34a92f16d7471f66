import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Document } from '@tailrace/core';
import { AbortScope, elementsOf, subdocument, valuesOf, waitAtMost, Wakeup } from '@tailrace/core/internal';
import type { ClientSession, Long } from 'mongodb';
import { DocumentBuffer } from '../bson/document-buffer.js';
import type { Time, Token } from '../position/token.js';
import { quietReplyMsOf } from '../server/client-timeouts.js';
import { killCursor } from '../server/kill-cursor.js';
import { killOrphans } from '../server/orphans.js';
import { MAJORITY_READ, NO_TIMEOUT, READ } from '../server/read-options.js';
import type { SourceInfo } from '../server/source-info.js';
import { changeStreamStage, databaseOf } from '../server/target.js';
import { BATCH_SIZE, SLICE, type Entry, type ServerCursor, type StreamQuery } from './server-cursor.js';

/** Up to this many buffered bytes count as live traffic, where latency matters more than keeping the server busy. */
const SMALL_BYTES = 16 * 1024;
const SLICE_BYTES = 256 * 1024;
/**
 * Replies in this range are copied to a reusable `DocumentBuffer`. A smaller reply is handled too quickly to need one,
 * and a buffer for a larger one would keep too much memory.
 */
const BUFFERED_BYTES = { least: 256 * 1024, most: 4 * 1024 * 1024 };
/** The cursor holds the reply that is being consumed and the next one. Each is at most 16 MB. */
const MOST_REPLIES = 2;
/** How long a close waits for the `getMore` in flight to end. Aborting it would cost the pool a socket. */
const SETTLE_MS = 500;
const PINNED_SLACK_MS = 200;
const OTHER_CONNECTIONS = 3;
const OPENING_MS = 5000;
const EMPTY_ARRAY_BYTES = 5;

/** A reply that waits to be taken. */
interface Reply {
  readonly events: Buffer[] | DocumentBuffer;
  /** The reply's resume token. It is set only if the reply has no events. */
  readonly token: Token | undefined;
  readonly size: number;
  /** The end index of each slice of events that has not been taken yet. */
  readonly sliceEnds: number[];
  taken: number;
}

/**
 * A cursor that sends `aggregate` and `getMore` itself. It sends the next `getMore` as soon as a reply arrives, whereas
 * the driver's cursor first passes on every event. It can also abort a command, which closes a silent socket.
 *
 * All its commands must reach the same server. That holds for the primary of a replica set, and behind a load balancer,
 * where the session's pinned connection always leads to one router.
 */
export class CommandCursor implements ServerCursor {
  replies = 0;
  token: Token | undefined;
  isPaused = false;
  readonly #info: SourceInfo;
  readonly #session: ClientSession;
  readonly #waiting: Reply[] = [];
  readonly #spares: DocumentBuffer[] = [];
  readonly #changed = new Wakeup();
  readonly #readScope = new AbortScope();
  readonly #commandScope = new AbortScope();
  readonly #opening: Promise<void>;
  readonly #reading: Promise<void>;
  #id: Long | undefined;
  #bytes = 0;
  #end: { error?: unknown } | undefined;
  #closing: Promise<void> | undefined;

  constructor(info: SourceInfo, { stage, pipeline, collation }: StreamQuery, from: Time) {
    const { db, bson, selection } = info;
    const { target } = selection;
    this.#info = { ...info, db: databaseOf(db, target) };
    this.#session = db.client.startSession({ causalConsistency: false });
    this.#opening = this.#send({
      aggregate: target.collection ?? 1,
      pipeline: [changeStreamStage(target, { ...stage, startAtOperationTime: new bson.Timestamp(from) }), ...pipeline],
      cursor: { batchSize: BATCH_SIZE },
      readConcern: { ...MAJORITY_READ.readConcern },
      ...(collation && { collation }),
    });
    this.#reading = this.#read().then(
      () => this.#finish({}),
      (error: unknown) => this.#finish({ error }),
    );
  }

  async take(signal: AbortSignal): Promise<Entry[] | undefined> {
    while (this.#waiting.length === 0 && !this.#end && !signal.aborted) await this.#changed.wait(signal);
    // During a backlog, yield to the event loop, so that a reply can be received and the next command sent.
    if (this.#bytes > SMALL_BYTES) await nextTurn();
    const [reply] = this.#waiting;
    if (!reply) {
      if (this.#end && 'error' in this.#end && !signal.aborted) throw this.#end.error;
      return undefined;
    }
    const end = reply.sliceEnds.shift() ?? 0;
    const entries = reply.token === undefined ? reply.events.slice(reply.taken, end) : [reply.token];
    reply.taken = end;
    if (reply.sliceEnds.length === 0) {
      this.#bytes -= this.#waiting.shift()!.size;
      if (reply.events instanceof DocumentBuffer) this.#spares.push(reply.events);
      this.#changed.wake();
    }
    return entries;
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  get #collection(): string {
    return this.#info.selection.target.collection ?? '$cmd.aggregate';
  }

  async #read(): Promise<void> {
    const { signal } = this.#readScope;
    await this.#opening;
    while (this.#id) {
      // With live traffic, let the handler have the change before spending time on the next command.
      if (this.#bytes <= SMALL_BYTES) await nextTurn();
      while ((this.isPaused = this.#waiting.length >= MOST_REPLIES) && !signal.aborted)
        await this.#changed.wait(signal);
      if (signal.aborted) return;
      await this.#send({
        getMore: this.#id,
        collection: this.#collection,
        batchSize: BATCH_SIZE,
        maxTimeMS: quietReplyMsOf(this.#info.db),
      });
    }
  }

  async #send(command: Document): Promise<void> {
    const { db, bson } = this.#info;
    const options = { ...READ, ...NO_TIMEOUT, raw: true, session: this.#session, signal: this.#commandScope.signal };
    const { id, batch, token } = parseCursor((await db.command(command, options)).cursor);
    this.#id = id.low === 0 && id.high === 0 ? undefined : new bson.Long(id.low, id.high);
    this.replies++;
    this.token = token;
    const documents = valuesOf(batch);
    if (documents.length === 0 && token === undefined) return;
    const size = batch.length;
    const isBuffered = size >= BUFFERED_BYTES.least && size <= BUFFERED_BYTES.most;
    const events = isBuffered ? (this.#spares.pop() ?? new DocumentBuffer()).fill(documents) : documents;
    // An empty reply that is still waiting is dropped, because this reply has a later position.
    if (this.#waiting.at(-1)?.token !== undefined) this.#bytes -= this.#waiting.pop()!.size;
    this.#waiting.push({ events, token, size, sliceEnds: sliceEndsOf(documents), taken: 0 });
    this.#bytes += size;
    this.#changed.wake();
  }

  async #close(): Promise<void> {
    this.#readScope.abort();
    // Killing the cursor takes its id, which comes with the first reply. If the server has not sent that reply yet,
    // closing the socket ends the command there.
    await waitAtMost(OPENING_MS, this.#opening);
    await (this.#info.db.client.options.loadBalanced ? this.#killAfterReply() : this.#killAtOnce());
    await this.#session.endSession().catch(() => {});
  }

  /**
   * For a load balancer. Only the pinned connection is sure to reach the cursor's router, and it takes one command at a
   * time, so the kill waits for the `getMore` in flight.
   */
  async #killAfterReply(): Promise<void> {
    if (this.#id) await waitAtMost(quietReplyMsOf(this.#info.db) + PINNED_SLACK_MS, this.#reading);
    this.#commandScope.abort();
    await this.#reading;
    const id = this.#id;
    if (!id) return;
    const kill = (session?: ClientSession) => killCursor(this.#info.db, undefined, this.#collection, id, session);
    if (this.#end && !('error' in this.#end) && (await kill(this.#session))) return;
    // A router kills the cursors of a connection that has closed, but the balancer may not pass the close on. So try
    // other connections, and several, since each may be silent too or lead to another router.
    for (let tries = 0; tries < OTHER_CONNECTIONS; tries++) if (await kill()) return;
  }

  async #killAtOnce(): Promise<void> {
    const { db, deployment } = this.#info;
    const id = this.#id;
    const killing = id && killCursor(db, deployment.host, this.#collection, id, this.#session);
    if (id) await waitAtMost(SETTLE_MS, this.#reading);
    this.#commandScope.abort();
    const [isKilled] = await Promise.all([killing, this.#reading]);
    // With no id there is normally no cursor left. But after an error, the reply that held the id may have been lost.
    if (id ? !isKilled : this.#end && 'error' in this.#end) killOrphans(db.client, this.#session);
  }

  #finish(end: { error?: unknown }): void {
    this.#end = end;
    this.isPaused = true;
    this.#changed.wake();
  }
}

/** Reads the `cursor` field of a reply to `aggregate` or `getMore`. The id is zero once the server has closed it. */
function parseCursor(cursor: Uint8Array) {
  const elements = elementsOf(cursor);
  const id = elements.find(({ name }) => name === 'id')!.value;
  const batch = elements.find(({ name }) => name === 'nextBatch' || name === 'firstBatch')!.value;
  const token = batch.length === EMPTY_ARRAY_BYTES ? subdocument(elements, 'postBatchResumeToken') : undefined;
  const data = token && elementsOf(token).find(({ name }) => name === '_data')?.value;
  return {
    id: { low: id.readInt32LE(0), high: id.readInt32LE(4) },
    batch,
    token: data?.toString('latin1', 4, data.length - 1),
  };
}

/** A slice ends at `SLICE` events, or with the event that takes it past `SLICE_BYTES`. */
function sliceEndsOf(events: readonly Buffer[]): number[] {
  const ends: number[] = [];
  for (let index = 0, count = 0, bytes = 0; index < events.length; index++) {
    bytes += events[index]!.length;
    if (++count < SLICE && bytes < SLICE_BYTES && index + 1 < events.length) continue;
    ends.push(index + 1);
    count = bytes = 0;
  }
  return ends;
}
