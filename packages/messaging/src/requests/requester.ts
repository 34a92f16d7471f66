import type { TailraceError } from '@tailrace/core';
import { AbortScope, checkCount, checkKeys, invalidOption, onAbort, Wakeup } from '@tailrace/core/internal';
import { checkDuration, checkHeaders, checkTo, checkTopic } from '../check.js';
import type { Dependencies } from '../dependencies.js';
import { draftOf } from '../format/draft.js';
import { EVERYONE, toMessage, type StoredMessage } from '../format/message.js';
import type { RequestAllOptions, RequestOptions } from '../options.js';
import { requestPriority } from '../request-priority.js';
import { withTraceContext } from '../tracing.js';
import { remoteError, requestTimeout } from './errors.js';
import { sendableOf, type RequestWriter } from './request-writer.js';
import { onSharedAbort } from './shared-signal.js';

/** Longer than an election or a takeover takes by default, so that a request outlasts either. */
const DEFAULT_TIMEOUT_MS = 30_000;

/** The caller's side of one request. After it has ended, none of these is called again. */
interface Waiter {
  /** Returns whether it has all that it waits for, which ends it. */
  answered(answer: StoredMessage): boolean;
  /** `isSent` says whether MongoDB has confirmed the request. */
  timedOut(error: TailraceError, isSent: boolean): void;
  failed(error: unknown): void;
}

interface Pending extends Waiter {
  end(): void;
}

export class Requester {
  readonly #dependencies: Dependencies;
  readonly #writer: RequestWriter;
  /** By the id of the request. */
  readonly #pending = new Map<string, Pending>();
  #closedBy: TailraceError | undefined;

  constructor(dependencies: Dependencies, writer: RequestWriter) {
    this.#dependencies = dependencies;
    this.#writer = writer;
  }

  request(topic: string, payload: unknown, options: RequestOptions = {}): Promise<unknown> {
    return new Promise((resolve, reject) => {
      checkKeys('request', options, ['timeout', 'signal', 'to', 'headers']);
      this.#send(topic, payload, checkTo(options.to), options, {
        answered: (answer) => {
          if (answer.error) reject(remoteError(answer, answer.error));
          else resolve(this.#payloadOf(answer));
          return true;
        },
        timedOut: reject,
        failed: reject,
      });
    });
  }

  /** The request is sent when the caller begins to iterate. */
  async *requestAll(topic: string, payload: unknown, options: RequestAllOptions = {}): AsyncGenerator {
    checkKeys('requestAll', options, ['timeout', 'signal', 'count', 'headers']);
    // A count often comes from `peers()`.
    if (options.count === 0) return;
    const count = options.count === undefined ? Infinity : checkCount('count', options.count);
    const payloads: unknown[] = [];
    const answerers = new Set<string | undefined>();
    const arrived = new Wakeup();
    let failure: { error: unknown } | undefined;
    using waiting = new AbortScope();

    const end = this.#send(topic, payload, EVERYONE, options, {
      answered: (answer) => {
        if (answerers.has(answer.instance)) return false;
        answerers.add(answer.instance);
        if (answer.error) failure ??= { error: remoteError(answer, answer.error) };
        else payloads.push(this.#payloadOf(answer));
        arrived.wake();
        if (answerers.size === count) waiting.abort();
        return waiting.signal.aborted;
      },
      timedOut(error, isSent) {
        // Otherwise an outage would look as if no process were answering.
        if (!isSent && answerers.size === 0) failure = { error };
        waiting.abort();
      },
      failed(error) {
        failure = { error };
        waiting.abort();
      },
    });
    onAbort(waiting.signal, end);

    while (payloads.length > 0 || !waiting.signal.aborted) {
      if (payloads.length > 0) yield payloads.shift();
      else await arrived.wait(waiting.signal);
    }
    if (failure) throw failure.error;
  }

  /** An answer that nobody waits for any more is dropped. */
  receive(answer: StoredMessage): void {
    const pending = this.#pending.get(answer.request!);
    if (pending?.answered(answer)) pending.end();
  }

  /** Rejects the requests that wait, and all later ones. */
  close(error: TailraceError): void {
    this.#closedBy ??= error;
    for (const id of this.#pending.keys()) this.#take(id)?.failed(error);
  }

  /** Returns the function that ends the wait. */
  #send(topic: string, payload: unknown, to: string, options: RequestAllOptions, waiter: Waiter): () => void {
    const { name, instance, clock, bson } = this.#dependencies;
    const { signal, timeout = DEFAULT_TIMEOUT_MS } = options;
    const timeoutMs = checkDuration('timeout', timeout, 1);
    if (signal !== undefined && typeof signal?.addEventListener !== 'function') {
      throw invalidOption('signal', 'an AbortSignal', signal);
    }
    const sentAt = new Date(clock.now());
    const expiresAt = new Date(sentAt.getTime() + timeoutMs);
    const headers = withTraceContext(checkHeaders(options.headers));
    const envelope = {
      topic: checkTopic(topic),
      to,
      sender: name,
      instance,
      sentAt,
      expiresAt,
      deleteAt: expiresAt,
      headers,
    };
    const sendable = sendableOf(draftOf({ kind: 'request', ...envelope }, payload, bson));
    if (this.#closedBy) throw this.#closedBy;
    signal?.throwIfAborted();

    requestPriority.noteRequest();
    const id = sendable.message._id;
    let isSent = false;
    const timer = setTimeout(
      () => this.#take(id)?.timedOut(requestTimeout(envelope, timeoutMs, isSent), isSent),
      timeoutMs,
    );
    const unregister = signal && onSharedAbort(signal, () => this.#take(id)?.failed(signal.reason));
    const end = () => {
      this.#pending.delete(id);
      clearTimeout(timer);
      unregister?.();
    };
    this.#pending.set(id, { ...waiter, end });
    this.#writer.send(sendable).then(
      () => (isSent = true),
      (error: unknown) => this.#take(id)?.failed(error),
    );
    return end;
  }

  /** Ends the wait, so that only one outcome reaches the caller. */
  #take(id: string): Waiter | undefined {
    const pending = this.#pending.get(id);
    pending?.end();
    return pending;
  }

  #payloadOf(answer: StoredMessage): unknown {
    return toMessage(answer, this.#dependencies.bson).payload;
  }
}
