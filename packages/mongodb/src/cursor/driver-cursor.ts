import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setUnblockedTimeout, Wakeup } from '@tailrace/core/internal';
import type { ChangeStream, ChangeStreamOptions, ClientSession, MongoClient } from 'mongodb';
import type { Time, Token } from '../position/token.js';
import { quietReplyMsOf } from '../server/client-timeouts.js';
import { killOrphans, mayHaveLostKill } from '../server/orphans.js';
import { MAJORITY_READ } from '../server/read-options.js';
import type { SourceInfo } from '../server/source-info.js';
import { watcherOf } from '../server/target.js';
import { BATCH_SIZE, type Entry, type ServerCursor, type StreamQuery } from './server-cursor.js';

/** The cursor stops reading ahead at either limit. The driver then still holds the rest of one reply, at most 16 MB. */
const MOST_ENTRIES = 2 * BATCH_SIZE;
const MOST_BYTES = 16 * 1024 * 1024;
/** A close that takes longer may be waiting for a dead router, or on a silent socket. */
const SLOW_CLOSE_MS = 700;

/**
 * Reads through the driver's `watch()`. This is for a client that connects to the routers of a sharded cluster, because
 * only the driver's own cursor keeps every `getMore` on one router.
 *
 * It closes the cursor while a `getMore` is in flight, so it must never be used behind a load balancer.
 */
export class DriverCursor implements ServerCursor {
  replies = 0;
  token: Token | undefined;
  readonly #client: MongoClient;
  readonly #session: ClientSession;
  readonly #changeStream: ChangeStream;
  readonly #readable: Readable;
  readonly #arrivals = new Wakeup();
  #entries: Entry[] = [];
  #bytes = 0;
  #end: { error?: unknown } | undefined;
  #hasReplied = false;
  #onReply: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  constructor({ db, bson, selection }: SourceInfo, { stage, pipeline, collation }: StreamQuery, from: Time) {
    const target = watcherOf(db, selection.target);
    this.#client = db.client;
    // A reply that arrives during a close ends an implicit session, and the driver then fails to kill the cursor.
    this.#session = db.client.startSession({ causalConsistency: false });
    this.#changeStream = target.watch([...pipeline], {
      ...MAJORITY_READ,
      ...stage,
      ...(collation && { collation }),
      raw: true,
      session: this.#session,
      batchSize: BATCH_SIZE,
      maxAwaitTimeMS: quietReplyMsOf(db),
      startAtOperationTime: new bson.Timestamp(from),
    } as ChangeStreamOptions);
    this.#readable = this.#changeStream.stream();

    // An empty reply's token must not overtake an event that the stream still holds.
    this.#changeStream.on('resumeTokenChanged', (token) => {
      if (this.#readable.readableLength > 0) return;
      if (typeof this.#entries.at(-1) === 'string') this.#entries.pop();
      this.#add((token as { _data: Token })._data);
    });
    this.#readable.on('data', (event: Buffer) => {
      this.#add(event);
      this.#bytes += event.length;
      if (this.#bytes >= MOST_BYTES || this.#entries.length >= MOST_ENTRIES) this.#readable.pause();
    });
    this.#readable.on('error', (error) => this.#finish({ error }));
    this.#readable.on('end', () => this.#finish({}));
    this.#readable.on('close', () => this.#finish({}));
  }

  get isPaused(): boolean {
    return this.#readable.isPaused();
  }

  async take(signal: AbortSignal): Promise<Entry[] | undefined> {
    while (this.#entries.length === 0 && !this.#end && !signal.aborted) await this.#arrivals.wait(signal);
    // The driver passes on a whole reply within one turn of the event loop, so waiting a turn collects all of it.
    await nextTurn();
    const entries = this.#entries;
    if (entries.length === 0) {
      if (this.#end && 'error' in this.#end) throw this.#end.error;
      return undefined;
    }
    this.#entries = [];
    this.#bytes = 0;
    if (this.isPaused && !this.#closing) {
      this.#readable.resume();
      await nextTurn();
    }
    return entries;
  }

  close(isGivenUp: boolean): Promise<void> {
    return (this.#closing ??= this.#close(isGivenUp));
  }

  async #close(isGivenUp: boolean): Promise<void> {
    const killElsewhere = () => killOrphans(this.#client, this.#session);
    // A router that was waiting for a shard confirms the kill, although the kill may never reach that shard.
    const hasFailed = isGivenUp || (this.#end !== undefined && 'error' in this.#end);
    const cancel = setUnblockedTimeout(SLOW_CLOSE_MS, killElsewhere);
    // Closing while the cursor opens would leave it on the server, because the driver does not know its id yet.
    if (!this.#hasReplied) await new Promise<void>((resolve) => (this.#onReply = resolve));
    // The driver reports the first reply's token before it has read the cursor's id from that reply.
    await nextTurn();
    this.#readable.pause();
    await this.#changeStream.close().catch(() => {});
    cancel();
    if (hasFailed || mayHaveLostKill(this.#client, this.#session)) killElsewhere();
    this.#readable.destroy();
    await this.#session.endSession().catch(() => {});
  }

  #add(entry: Entry): void {
    this.#entries.push(entry);
    this.replies++;
    this.token = typeof entry === 'string' ? entry : undefined;
    this.#noteReply();
  }

  #finish(end: { error?: unknown }): void {
    this.#end ??= end;
    this.#noteReply();
  }

  #noteReply(): void {
    this.#hasReplied = true;
    this.#onReply?.();
    this.#arrivals.wake();
  }
}
