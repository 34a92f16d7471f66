import { classifyMongoError, TailraceError } from '@tailrace/core';
import { abortable, AbortScope, closePinnedConnection, mongoCodeOf } from '@tailrace/core/internal';
import type { ClientSession, Db } from 'mongodb';
import { TransactionDeadlines } from './deadlines.js';
import { guardSession, unpin } from './driver-internals/session.js';
import { withSignals } from './driver-internals/write-signal.js';
import { markAsStoreFailure } from './is-transient.js';
import { recordedSessions, recordSession, type Records } from './session-list.js';

/** What a transactional handler gets. Only an operation that is given `{ session }` is part of the transaction. */
export interface MongoTransaction {
  readonly session: ClientSession;
  /** The database that the store was given. */
  readonly db: Db;
}

type Work = (transaction: MongoTransaction, deadlines: TransactionDeadlines) => Promise<void>;

const PRIMARY = { readPreference: 'primary' } as const;
const OPTIONS = {
  ...PRIMARY,
  readConcern: { level: 'snapshot' },
  writeConcern: { w: 'majority', wtimeoutMS: 10_000 },
} as const;
const UUID_SUBTYPE = 4;
const WRITE_CONFLICT = 112;
const ROUTER_KILL_MS = 1000;

/**
 * Runs the store's transactions. The server keeps an abandoned transaction, and its locks, for a minute. To avoid that
 * wait, each key uses one session for as long as the client is open. The session's id is recorded in the store before
 * its first transaction, so that any process can kill it.
 */
export class Transactions {
  readonly #db: Db;
  readonly #records: Records;
  /**
   * The sessions that are not in use. A key needs a second one if a new run begins while the previous run's transaction
   * is still ending.
   */
  readonly #idle = new Map<string, ClientSession[]>();
  readonly #recorded = new Map<string, ClientSession>();
  /** Sessions whose last transaction failed, and may still be open on the server, with their keys. */
  readonly #abandoned = new Map<ClientSession, string>();
  #supported = false;
  #isRouted = false;

  constructor(db: Db, records: Records) {
    this.#db = db;
    this.#records = records;
  }

  async run(key: string, work: Work): Promise<void> {
    await this.checkSupport();
    const idle = this.#idle.get(key) ?? [];
    this.#idle.set(key, idle);
    let session = idle.pop();
    // Closing a client ends its sessions, and it can be connected again.
    if (!session || session.hasEnded) session = this.#db.client.startSession();
    try {
      if (this.#recorded.get(key) !== session) await recordSession(this.#records, key, idOf(session));
      this.#recorded.set(key, session);
      await this.#attempt(key, session, work);
    } finally {
      // A session whose commit or abort has never settled cannot begin another transaction, so it is not reused.
      if (!session.inTransaction()) {
        if (this.#db.client.options.loadBalanced) await unpin(session, OPTIONS);
        idle.push(session);
      }
    }
  }

  async #attempt(key: string, session: ClientSession, work: Work): Promise<void> {
    using deadlines = new TransactionDeadlines(this.#db);
    const { handlerSession, revoke } = guardSession(session);
    session.startTransaction(OPTIONS);
    // The server ends a session's transaction when its next one begins.
    this.#abandoned.delete(session);
    try {
      const db = withSignals(this.#db, handlerSession, () => deadlines.next());
      await work({ session: handlerSession, db }, deadlines).finally(revoke);
      await deadlines.wait(session.commitTransaction()).catch(markAsStoreFailure);
    } catch (error) {
      revoke();
      // A statement may still be in flight on the pinned connection, which takes only one command at a time.
      if (mongoCodeOf(error) !== WRITE_CONFLICT)
        closePinnedConnection(session, new Error('The transaction has failed'));
      // The session is killed because an abort is not reliable. It would queue behind an operation that is still
      // running, and the driver sends none after a commit or before the first reply. A write conflict, which is common,
      // needs no kill: the server has aborted the transaction already.
      if (mongoCodeOf(error) !== WRITE_CONFLICT) this.#abandoned.set(session, key);
      await this.endAbandoned(key).catch(() => {});
      if (session.inTransaction()) await deadlines.wait(session.abortTransaction()).catch(() => {});
      throw error;
    }
  }

  /**
   * Kills this process's failed transactions for `key`, because a plain write of that key would wait for their locks.
   */
  async endAbandoned(key: string): Promise<void> {
    for (const [session, itsKey] of this.#abandoned) {
      if (itsKey !== key) continue;
      if (await this.#kill([idOf(session)])) this.#abandoned.delete(session);
    }
  }

  async endAll(key: string): Promise<void> {
    // The key is getting a new owner. Its session list may have been deleted or changed since this process wrote it.
    this.#recorded.delete(key);
    await this.#kill(await recordedSessions(this.#records, key));
  }

  async checkSupport(): Promise<void> {
    if (this.#supported) return;
    const { setName, msg } = await this.#db.command({ hello: 1 }, PRIMARY);
    this.#isRouted = msg === 'isdbgrid';
    this.#supported = setName !== undefined || this.#isRouted;
    if (this.#supported) return;
    const message =
      'The store is on a standalone MongoDB server, which has no transactions. Make it a replica set (one member is ' +
      'enough), or leave out transactional.';
    throw Object.assign(new TailraceError('MISSING_CAPABILITY', message), { permanent: true });
  }

  /**
   * Kills these sessions, and returns `false` if that failed and is worth trying again. The server matches an id
   * together with the user, so this needs no privilege, and it cannot kill another user's sessions.
   */
  async #kill(ids: readonly string[]): Promise<boolean> {
    // An empty list would mean all of the user's sessions.
    if (ids.length === 0) return true;
    const Binary = await this.#binaryClass();
    const killSessions = ids.map((id) => ({ id: new Binary(Buffer.from(id, 'hex'), UUID_SUBTYPE) }));
    using deadlines = new TransactionDeadlines(this.#db);
    await deadlines.wait(this.checkSupport());
    try {
      const killing = this.#db.admin().command({ killSessions }, PRIMARY);
      // A router asks every member of every shard, and fails or waits while one is down. The members that are up kill
      // the session all the same.
      using routerDeadline = new AbortScope().abortAfter(ROUTER_KILL_MS);
      await (this.#isRouted ? abortable(killing, routerDeadline.signal) : deadlines.wait(killing));
    } catch (error) {
      // This server refuses the kill, but it will time the transaction out by itself.
      if (['unauthorized', 'unsupported'].includes(classifyMongoError(error))) return true;
      if (this.#isRouted) return false;
      throw error;
    }
    return true;
  }

  /**
   * The `Binary` class of the client's own copy of the driver, which refuses values from another major version of BSON.
   */
  async #binaryClass(): Promise<new (bytes: Uint8Array, subtype: number) => unknown> {
    const session = this.#db.client.startSession();
    const { constructor } = session.id!.id;
    await session.endSession();
    return constructor as never;
  }
}

function idOf(session: ClientSession): string {
  return session.id!.id.toString('hex');
}
