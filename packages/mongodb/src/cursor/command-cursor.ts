import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Document } from '@tailrace/core';
import { AbortScope, waitAtMost, Wakeup, type MemoryBudget } from '@tailrace/core/internal';
import type { ClientSession, Long } from 'mongodb';
import { pinToRouter } from '../driver-internals/pinned-router.js';
import type { Time, Token } from '../position/token.js';
import { quietReplyMsOf } from '../server/client-timeouts.js';
import { killCursor, sendKill } from '../server/kill-cursor.js';
import { killOnShards, killOrphans } from '../server/orphans.js';
import { MAJORITY_READ, NO_TIMEOUT, READ } from '../server/read-options.js';
import type { SourceInfo } from '../server/source-info.js';
import { changeStreamStage, databaseOf } from '../server/target.js';
import { ReplyQueue } from './reply-queue.js';
import { parseReply } from './reply.js';
import type { Entry, ServerCursor, StreamQuery } from './server-cursor.js';

/** Up to this many buffered bytes count as live traffic, where latency matters more than keeping the server busy. */
const SMALL_BYTES = 16 * 1024;
/** How long a close waits for the `getMore` in flight to end. Aborting it would cost the pool a socket. */
const SETTLE_MS = 500;
const PINNED_SLACK_MS = 200;
const OTHER_CONNECTIONS = 3;
/** With its default options, the driver takes this long to find that a router is frozen. */
const FROZEN_ROUTER_MS = 40_000;
const OPENING_MS = 5000;

/**
 * A cursor that sends `aggregate` and `getMore` itself. It sends the next `getMore` as soon as a reply arrives, whereas
 * the driver's cursor first passes on every event. It can also abort a command, which closes a silent socket.
 *
 * All its commands must reach the same server. On a replica set that is the primary. On a sharded cluster its session is
 * pinned to one router, or behind a load balancer to one connection.
 */
export class CommandCursor implements ServerCursor {
  replies = 0;
  token: Token | undefined;
  isPaused = false;
  readonly #info: SourceInfo;
  readonly #session: ClientSession;
  readonly #queue: ReplyQueue;
  readonly #confirmsEnds: boolean;
  readonly #changed = new Wakeup();
  readonly #readScope = new AbortScope();
  readonly #commandScope = new AbortScope();
  readonly #opening: Promise<void>;
  readonly #reading: Promise<void>;
  #id: Long | undefined;
  #end: { error?: unknown } | undefined;
  #closing: Promise<void> | undefined;

  constructor(info: SourceInfo, query: StreamQuery, from: Time, memory: MemoryBudget) {
    const { stage, pipeline, collation, confirmsEnds = false } = query;
    const { db, bson, selection } = info;
    const { target } = selection;
    this.#info = { ...info, db: databaseOf(db, target) };
    this.#session = db.client.startSession({ causalConsistency: false });
    this.#queue = new ReplyQueue(memory);
    this.#confirmsEnds = confirmsEnds;
    this.#opening = this.#open({
      aggregate: target.collection ?? 1,
      pipeline: [changeStreamStage(target, { ...stage, startAtOperationTime: new bson.Timestamp(from) }), ...pipeline],
      cursor: { batchSize: this.#queue.reserveFirst() },
      readConcern: { ...MAJORITY_READ.readConcern },
      ...(collation && { collation }),
    });
    this.#reading = this.#read().then(
      () => this.#finish({}),
      (error: unknown) => this.#finish({ error }),
    );
  }

  async take(signal: AbortSignal, amount: 'slice' | 'all' = 'slice'): Promise<Entry[] | undefined> {
    const queue = this.#queue;
    while (queue.isEmpty && !this.#end && !signal.aborted) await this.#changed.wait(signal);
    // During a backlog, yield to the event loop, so that a reply can be received and the next command sent.
    if (queue.bytes > SMALL_BYTES) await nextTurn();
    if (queue.isEmpty) {
      if (this.#hasFailed && !signal.aborted) throw this.#end?.error;
      return undefined;
    }
    const entries = amount === 'all' ? queue.takeAll() : queue.takeSlice();
    if (this.isPaused) this.#changed.wake();
    return entries;
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  get #hasFailed(): boolean {
    return this.#end !== undefined && 'error' in this.#end;
  }

  get #selectsRouter(): boolean {
    const { db, deployment } = this.#info;
    return deployment.sharded && !db.client.options.loadBalanced;
  }

  get #collection(): string {
    return this.#info.selection.target.collection ?? '$cmd.aggregate';
  }

  async #open(aggregate: Document): Promise<void> {
    if (this.#selectsRouter) await pinToRouter(this.#info.db.client, this.#session, this.#readScope.signal);
    await this.#send(aggregate);
  }

  async #read(): Promise<void> {
    const { signal } = this.#readScope;
    await this.#opening;
    while (this.#id) {
      // With live traffic, let the handler have the change before spending time on the next command.
      if (this.#queue.bytes <= SMALL_BYTES) await nextTurn();
      if (signal.aborted) return;
      const batchSize = this.#queue.reserve();
      this.isPaused = batchSize === 0;
      const maxTimeMS = this.#confirmsEnds && this.token === undefined ? 1 : quietReplyMsOf(this.#info.db);
      if (this.isPaused) await this.#changed.wait(signal);
      else await this.#send({ getMore: this.#id, collection: this.#collection, batchSize, maxTimeMS });
    }
  }

  async #send(command: Document): Promise<void> {
    const { db, bson } = this.#info;
    const options = { ...READ, ...NO_TIMEOUT, raw: true, session: this.#session, signal: this.#commandScope.signal };
    const reply = parseReply((await db.command(command, options)).cursor);
    this.#id = reply.id && new bson.Long(reply.id.low, reply.id.high);
    if (this.#readScope.signal.aborted) return;
    this.replies++;
    this.token = reply.token;
    this.#queue.add(reply);
    this.#changed.wake();
  }

  async #close(): Promise<void> {
    this.#readScope.abort();
    this.#queue[Symbol.dispose]();
    // Killing the cursor takes its id, which comes with the first reply. If the server has not sent that reply yet,
    // closing the socket ends the command there.
    await waitAtMost(OPENING_MS, this.#opening);
    if (this.#info.db.client.options.loadBalanced) await this.#killAfterReply();
    else if (this.#selectsRouter && this.#id) await this.#killOnRouter(this.#id);
    else await this.#killAtOnce();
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
    if (!this.#hasFailed && (await kill(this.#session))) return;
    // A router kills the cursors of a connection that has closed, but the balancer may not pass the close on. So try
    // other connections, and several, since each may be silent too or lead to another router.
    for (let tries = 0; tries < OTHER_CONNECTIONS; tries++) if (await kill()) return;
  }

  async #killOnRouter(id: Long): Promise<void> {
    const { db } = this.#info;
    let isKilled = false;
    const killing = sendKill(db, this.#collection, id, this.#session, this.#commandScope.signal).then(
      (isConfirmed) => (isKilled = isConfirmed),
    );
    await waitAtMost(SETTLE_MS, Promise.all([killing, this.#reading]));
    if (isKilled) killOnShards(db.client, this.#session);
    else killOrphans(db.client, this.#session);
    // The driver prefers the router with fewer commands in flight. So while these two wait for a frozen router, the next
    // cursor opens on another.
    await waitAtMost(FROZEN_ROUTER_MS, killing);
    this.#commandScope.abort();
    await this.#reading;
  }

  async #killAtOnce(): Promise<void> {
    const { db, deployment } = this.#info;
    const id = this.#id;
    const killing = id && killCursor(db, deployment.host, this.#collection, id, this.#session);
    if (id) await waitAtMost(SETTLE_MS, this.#reading);
    this.#commandScope.abort();
    const [isKilled] = await Promise.all([killing, this.#reading]);
    // With no id there is normally no cursor left. But after an error, the reply that held the id may have been lost.
    if (id ? !isKilled : this.#hasFailed) killOrphans(db.client, this.#session);
    else killOnShards(db.client, this.#session);
  }

  #finish(end: { error?: unknown }): void {
    this.#end = end;
    this.isPaused = true;
    this.#queue.end();
    this.#changed.wake();
  }
}
