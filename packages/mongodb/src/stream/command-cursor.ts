import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Document } from '@tailrace/core';
import { AbortScope, settled, Wakeup } from '@tailrace/core/internal';
import type { ClientSession, Long } from 'mongodb';
import type { Key, Time } from '../position/key.js';
import { quietReplyMsOf } from '../server/client-timeouts.js';
import { killCursor } from '../server/kill-cursor.js';
import { killOrphans } from '../server/orphans.js';
import { MAJORITY_READ, NO_TIMEOUT, READ } from '../server/read-options.js';
import { BATCH_SIZE, SLICE, type Cursor, type Entry } from './cursor.js';
import { Reply } from './reply.js';
import { SpareBuffers } from './spare-buffers.js';
import type { Survey } from './survey.js';

/** A reply below this is live traffic, where delay counts for more than keeping the server busy. */
const SMALL_BYTES = 16 * 1024;
const SLICE_BYTES = 256 * 1024;
/** The one that is being taken, and the next. Each is at most 16 MB. */
const MOST_REPLIES = 2;
/** For a command to end by itself, which keeps its socket for the pool. */
const SETTLE_MS = 500;
const PINNED_SLACK_MS = 200;
const OTHER_CONNECTIONS = 3;
const OPENING_MS = 5000;

/**
 * A cursor that is driven by commands. The next `getMore` leaves as soon as a reply has come, where the driver's own
 * cursor first passes on each event. And a command can be aborted, which closes a silent socket.
 *
 * All its commands must reach one server: the primary of a replica set, or behind a load balancer the router that its
 * session's pinned connection leads to.
 */
export class CommandCursor implements Cursor {
  beats = 0;
  token: Key | undefined;
  isPaused = false;
  readonly #found: Survey;
  readonly #session: ClientSession;
  readonly #replies: Reply[] = [];
  readonly #spares = new SpareBuffers();
  readonly #changed = new Wakeup();
  readonly #wanted = new AbortScope();
  readonly #connected = new AbortScope();
  readonly #opening: Promise<void>;
  readonly #reading: Promise<void>;
  #id: Long | undefined;
  #bytes = 0;
  #end: { error?: unknown } | undefined;
  #closing: Promise<void> | undefined;

  constructor(found: Survey, from: Time, pipeline: readonly Document[]) {
    const { db, bson, selection, plan } = found;
    this.#found = found;
    this.#session = db.client.startSession({ causalConsistency: false });
    this.#opening = this.#send({
      aggregate: selection.only ?? 1,
      pipeline: [{ $changeStream: { ...plan.stage, startAtOperationTime: new bson.Timestamp(from) } }, ...pipeline],
      cursor: { batchSize: BATCH_SIZE },
      readConcern: { ...MAJORITY_READ.readConcern },
      ...(plan.collation && { collation: plan.collation }),
    });
    this.#reading = this.#read().then(
      () => this.#finish({}),
      (error: unknown) => this.#finish({ error }),
    );
  }

  async take(signal: AbortSignal): Promise<Entry[] | undefined> {
    while (this.#replies.length === 0 && !this.#end && !signal.aborted) await this.#changed.wait(signal);
    // Lets a reply in, and the next command out.
    if (this.#bytes > SMALL_BYTES) await nextTurn();
    const [reply] = this.#replies;
    if (!reply) {
      if (this.#end && 'error' in this.#end && !signal.aborted) throw this.#end.error;
      return undefined;
    }
    const entries = reply.take(SLICE, SLICE_BYTES);
    if (reply.isTaken) {
      this.#bytes -= this.#replies.shift()!.size;
      this.#changed.wake();
    }
    return entries;
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  get #collection(): string {
    return this.#found.selection.only ?? '$cmd.aggregate';
  }

  async #read(): Promise<void> {
    const { signal } = this.#wanted;
    await this.#opening;
    while (this.#id) {
      // The handler gets a live change before the next command is made ready.
      if (this.#bytes <= SMALL_BYTES) await nextTurn();
      while ((this.isPaused = this.#replies.length >= MOST_REPLIES) && !signal.aborted)
        await this.#changed.wait(signal);
      if (signal.aborted) return;
      await this.#send({
        getMore: this.#id,
        collection: this.#collection,
        batchSize: BATCH_SIZE,
        maxTimeMS: quietReplyMsOf(this.#found.db),
      });
    }
  }

  async #send(command: Document): Promise<void> {
    const { db, bson } = this.#found;
    const options = { ...READ, ...NO_TIMEOUT, raw: true, session: this.#session, signal: this.#connected.signal };
    const reply = new Reply((await db.command(command, options)).cursor, this.#spares);
    const { low, high } = reply.id;
    this.#id = low === 0 && high === 0 ? undefined : new bson.Long(low, high);
    this.beats++;
    this.token = reply.token;
    if (reply.isTaken && reply.token === undefined) return;
    // A later token says all that an earlier one does.
    if (this.#replies.at(-1)?.token !== undefined) this.#bytes -= this.#replies.pop()!.size;
    this.#replies.push(reply);
    this.#bytes += reply.size;
    this.#changed.wake();
  }

  async #close(): Promise<void> {
    this.#wanted.abort();
    // Only the first reply names the cursor. Until it is sent, closing the socket ends the command on the server.
    await settled(this.#opening, AbortSignal.timeout(OPENING_MS));
    await (this.#found.db.client.options.loadBalanced ? this.#killAfterReply() : this.#killAtOnce());
    await this.#session.endSession().catch(() => {});
  }

  /** A pinned connection takes one command at a time, and no other connection is sure to reach the cursor's router. */
  async #killAfterReply(): Promise<void> {
    if (this.#id) await settled(this.#reading, AbortSignal.timeout(quietReplyMsOf(this.#found.db) + PINNED_SLACK_MS));
    this.#connected.abort();
    await this.#reading;
    const id = this.#id;
    if (!id) return;
    const kill = (session?: ClientSession) => killCursor(this.#found.db, undefined, this.#collection, id, session);
    if (this.#end && !('error' in this.#end) && (await kill(this.#session))) return;
    // A router kills the cursors of a connection that has closed, but the balancer may not pass the close on. Another
    // connection may be silent too, or lead to another router.
    for (let tries = 0; tries < OTHER_CONNECTIONS; tries++) if (await kill()) return;
  }

  async #killAtOnce(): Promise<void> {
    const { db, deployment } = this.#found;
    const id = this.#id;
    const killing = id && killCursor(db, deployment.host, this.#collection, id, this.#session);
    if (id) await settled(this.#reading, AbortSignal.timeout(SETTLE_MS));
    this.#connected.abort();
    const [isKilled] = await Promise.all([killing, this.#reading]);
    // Without an id, the server has ended the cursor, unless the reply that named it was lost.
    if (id ? !isKilled : this.#end && 'error' in this.#end) killOrphans(db.client, this.#session);
  }

  #finish(end: { error?: unknown }): void {
    this.#end = end;
    this.isPaused = true;
    this.#changed.wake();
  }
}
