import { classifyMongoError, TailraceError } from '@tailrace/core';
import { abortable, AbortScope, closePinnedConnection, mongoCodeOf } from '@tailrace/core/internal';
import type { ClientSession, Db } from 'mongodb';
import { markAsStores } from './is-transient.js';
import { lendSession } from './lend-session.js';
import { notedSessions, noteSession, type Records } from './session-notes.js';
import { StepLimit } from './step-limit.js';

/** What a transactional handler gets. Only an operation that is given `{ session }` is part of the transaction. */
export interface MongoTransaction {
  readonly session: ClientSession;
  /** The database that the store was given. */
  readonly db: Db;
}

type Work = (transaction: MongoTransaction, limit: StepLimit) => Promise<void>;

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
 * The server keeps an abandoned transaction, and its locks, for a minute. So each key has one session for as long as
 * the client is open, whose id is noted in the store before its first transaction, for any process to kill.
 */
export class Transactions {
  readonly #db: Db;
  readonly #records: Records;
  /** Those not in use. A key needs a second one if a new run begins while the last one's transaction is still ending. */
  readonly #idle = new Map<string, ClientSession[]>();
  readonly #noted = new Map<string, ClientSession>();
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
      if (this.#noted.get(key) !== session) await noteSession(this.#records, key, idOf(session));
      this.#noted.set(key, session);
      await this.#attempt(key, session, work);
    } finally {
      // One whose commit or abort has never settled cannot begin another.
      if (!session.inTransaction()) {
        if (this.#db.client.options.loadBalanced) await unpin(session);
        idle.push(session);
      }
    }
  }

  async #attempt(key: string, session: ClientSession, work: Work): Promise<void> {
    using limit = new StepLimit(this.#db);
    const { lent, takeBack } = lendSession(session);
    session.startTransaction(OPTIONS);
    // The server ends a session's transaction when its next one begins.
    this.#abandoned.delete(session);
    try {
      await work({ session: lent, db: limit.applyTo(this.#db, lent) }, limit).finally(takeBack);
      await limit.wait(session.commitTransaction()).catch(markAsStores);
    } catch (error) {
      takeBack();
      // A statement may still be in flight on the connection, which takes one command at a time.
      if (mongoCodeOf(error) !== WRITE_CONFLICT)
        closePinnedConnection(session, new Error('The transaction has failed'));
      // An abort would queue behind an operation that is still running, and the driver sends none after a commit, or
      // before the first reply. After a write conflict, which is common, the server has aborted already.
      if (mongoCodeOf(error) !== WRITE_CONFLICT) this.#abandoned.set(session, key);
      await this.endAbandoned(key).catch(() => {});
      if (session.inTransaction()) await limit.wait(session.abortTransaction()).catch(() => {});
      throw error;
    }
  }

  /** Ends this process's failed transaction, behind which a plain write of `key` would wait. */
  async endAbandoned(key: string): Promise<void> {
    for (const [session, itsKey] of this.#abandoned) {
      if (itsKey !== key) continue;
      if (await this.#kill([idOf(session)])) this.#abandoned.delete(session);
    }
  }

  async endAll(key: string): Promise<void> {
    // The key is changing hands, and its note may have been deleted or have moved on since this process wrote it.
    this.#noted.delete(key);
    await this.#kill(await notedSessions(this.#records, key));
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
   * The server matches an id together with the user, so this needs no privilege and misses another user's sessions.
   * Returns `false` if it is worth asking again.
   */
  async #kill(ids: readonly string[]): Promise<boolean> {
    // An empty list would mean all of the user's sessions.
    if (ids.length === 0) return true;
    const Binary = await this.#binaryClass();
    const killSessions = ids.map((id) => ({ id: new Binary(Buffer.from(id, 'hex'), UUID_SUBTYPE) }));
    using limit = new StepLimit(this.#db);
    await limit.wait(this.checkSupport());
    try {
      const killing = this.#db.admin().command({ killSessions }, PRIMARY);
      // A router asks every member of every shard, and fails or waits while one is down. The others kill all the same.
      using patience = new AbortScope().abortAfter(ROUTER_KILL_MS);
      await (this.#isRouted ? abortable(killing, patience.signal) : limit.wait(killing));
    } catch (error) {
      // The server ends the transaction by itself in the end.
      if (['unauthorized', 'unsupported'].includes(classifyMongoError(error))) return true;
      if (this.#isRouted) return false;
      throw error;
    }
    return true;
  }

  /** That of the client's own copy of the driver, which refuses values from another major version of BSON. */
  async #binaryClass(): Promise<new (bytes: Uint8Array, subtype: number) => unknown> {
    const session = this.#db.client.startSession();
    const { constructor } = session.id!.id;
    await session.endSession();
    return constructor as never;
  }
}

/** After a commit the driver keeps the connection until the next transaction begins. An empty one sends no command. */
async function unpin(session: ClientSession): Promise<void> {
  session.startTransaction(OPTIONS);
  await session.abortTransaction();
}

function idOf(session: ClientSession): string {
  return session.id!.id.toString('hex');
}
