import { classifyMongoError, isTailraceError, TailraceError, type Document, type Notify } from '@tailrace/core';
import {
  AbortScope,
  backoffDelay,
  errorOfWriteFailure,
  messageOf,
  onAbort,
  PLAIN_FROM_PRIMARY,
  quote,
  setUnblockedTimeout,
  sleep,
  withDeadline,
} from '@tailrace/core/internal';
import type { Db } from 'mongodb';

/** The client of the streams has no socket timeout, so only this ends a wait on a silent socket. */
const ATTEMPT_MS = 10_000;
const BACKOFF = { min: 25, max: 1000 };

/** Runs one command. It rejects if the reply holds a write error. */
export type Send = (command: Document) => Promise<Document>;

type Work<T> = (send: Send) => Promise<T>;

/** The database of the messages. */
export class Database {
  readonly db: Db;
  readonly #lifetime: AbortSignal;
  readonly #notify: Notify;

  constructor(db: Db, lifetime: AbortSignal, notify: Notify) {
    this.db = db;
    this.#lifetime = lifetime;
    this.#notify = notify;
  }

  /** Repeats `work` through elections and lost connections. It rejects with `UNREACHABLE` 20 s after the first failure. */
  run<T>(what: string, work: Work<T>, signal?: AbortSignal): Promise<T> {
    return this.attempt(work, signal).catch((error: unknown) => this.#retry(what, work, error, signal));
  }

  /** As `run`, but an outage of any length only delays it. */
  async runUntil<T>(signal: AbortSignal, what: string, work: Work<T>): Promise<T> {
    return untilReachable(() => this.run(what, work, signal));
  }

  /** Makes one attempt, and rejects with the driver's error. */
  async attempt<T>(work: Work<T>, signal?: AbortSignal): Promise<T> {
    // Every request passes here twice. Disposing of an `AbortScope` would cost as much as the rest of this call.
    const controller = new AbortController();
    const undo = [
      setUnblockedTimeout(ATTEMPT_MS, () => controller.abort(new NoReply())),
      ...[this.#lifetime, signal].map((parent) => onAbort(parent, () => controller.abort(parent!.reason))),
    ];
    const options = { ...PLAIN_FROM_PRIMARY, timeoutMS: 0, signal: controller.signal };
    try {
      controller.signal.throwIfAborted();
      return await work((command) => this.db.command(command, options).then(checkReply));
    } finally {
      for (const each of undo) each();
    }
  }

  async #retry<T>(what: string, work: Work<T>, firstError: unknown, signal: AbortSignal | undefined): Promise<T> {
    using scope = new AbortScope(this.#lifetime, signal);
    return await withDeadline(what, scope, this.#notify, async (notify) => {
      for (let attempt = 1, error = firstError; ; attempt++) {
        scope.signal.throwIfAborted();
        if (!(error instanceof NoReply) && classifyMongoError(error) !== 'transient') throw this.#failure(what, error);
        const delayMs = backoffDelay(attempt, BACKOFF, Math.random());
        notify({ type: 'source-retrying', attempt, delayMs, error });
        await sleep(delayMs, scope.signal);
        try {
          return await this.attempt(work, scope.signal);
        } catch (next) {
          error = next;
        }
      }
    });
  }

  #failure(what: string, cause: unknown): TailraceError {
    if (isTailraceError(cause)) return cause;
    const failed = `${what} has failed: ${messageOf(cause)}.`;
    switch (classifyMongoError(cause)) {
      case 'unauthorized':
        return new TailraceError('UNAUTHORIZED', `${failed} Grant readWrite on ${quote(this.db.databaseName)}.`, {
          cause,
        });
      case 'client-closed':
        return new TailraceError('INVALID_STATE', `${failed} Close Tailrace before its client.`, { cause });
      default:
        return new TailraceError('SOURCE_FAILED', failed, { cause });
    }
  }
}

/** Repeats a call for as long as it rejects with `UNREACHABLE`, which takes it 20 s each time. */
export async function untilReachable<T>(call: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!isTailraceError(error, 'UNREACHABLE')) throw error;
    }
  }
}

class NoReply extends Error {
  constructor() {
    super(`MongoDB has not replied in ${ATTEMPT_MS / 1000} s`);
  }
}

/** The driver throws for a write concern that has failed, but not for a document that was refused. */
function checkReply(reply: Document): Document {
  const failure = reply.writeErrors?.[0];
  if (failure) throw errorOfWriteFailure(failure);
  return reply;
}

/** The documents of a query whose result fits one reply. */
export async function findAll<T>(send: Send, collection: string, query: Document): Promise<T[]> {
  const reply = await send({ find: collection, ...query, singleBatch: true, batchSize: 1_000_000 });
  return reply.cursor.firstBatch;
}
