import { TailraceError } from '@tailrace/core';
import { invalidOption, checkKeys } from '@tailrace/core/internal';
import { bsonOf } from '@tailrace/mongodb';
import { checkDuration, checkHeaders, checkKey, checkTo, checkTopic, LONGEST_RETENTION_MS } from '../check.js';
import type { Dependencies } from '../dependencies.js';
import { clientOfSession } from '../driver-internals/session.js';
import { draftOf, type Envelope } from '../format/draft.js';
import { ANYONE } from '../format/message.js';
import type { PublishManyOptions } from '../options.js';
import { inserterOf } from '../storage/insert.js';
import { WriteQueue } from '../storage/write-queue.js';
import { withTraceContext } from '../tracing.js';
import { assignIds, type Outgoing } from './assign-ids.js';
import { SessionWriter } from './session-writer.js';

const OPTIONS = ['session', 'key', 'to', 'ttl', 'headers'];

export class Publisher {
  readonly #dependencies: Dependencies;
  readonly #retentionMs: number;
  readonly #sessions: SessionWriter;
  /** One write at a time, so that a key keeps its order although the caller does not await each publish. */
  readonly #queue = new WriteQueue<Outgoing>(1, (outgoing) => this.#write(outgoing));

  constructor(dependencies: Dependencies, retentionMs: number) {
    this.#dependencies = dependencies;
    this.#retentionMs = retentionMs;
    this.#sessions = new SessionWriter(dependencies);
  }

  /** `call` is the name of the user's call, for messages. */
  async publish(
    call: string,
    topic: string,
    payloads: readonly unknown[],
    options: PublishManyOptions<never> = {},
  ): Promise<string[]> {
    if (clientOfSession(options)) {
      throw new TailraceError('INVALID_OPTIONS', `${call} takes the session as an option. Write { session }.`);
    }
    checkKeys(call, options, OPTIONS);
    if (!Array.isArray(payloads)) throw invalidOption("publishMany's second argument", 'a list of payloads', payloads);
    const transaction = options.session === undefined ? undefined : this.#sessions.join(options.session);
    const bson = transaction ? bsonOf(transaction.db) : this.#dependencies.bson;
    const envelope = this.#envelopeOf(topic, options);
    // The server replaces an empty timestamp with its cluster time.
    const kept = { insertedAt: new bson.Timestamp({ t: 0, i: 0 }), ...(transaction && { inSession: true as const }) };
    const common = { ...envelope, ...(envelope.to === ANYONE ? kept : { deleteAt: envelope.sentAt }) };
    const outgoing = Array.from(payloads, (payload): Outgoing => {
      const key = checkKey(typeof options.key === 'function' ? options.key(payload as never) : options.key);
      return { ...draftOf({ ...common, ...(key !== undefined && { key }) }, payload, bson), id: '' };
    });
    if (outgoing.length > 0) await (transaction ? transaction.write(outgoing) : this.#queue.add(outgoing));
    return outgoing.map(({ id }) => id);
  }

  flushed(signal: AbortSignal): Promise<void> {
    return this.#queue.flushed(signal);
  }

  #envelopeOf(topic: string, { to, ttl, headers }: PublishManyOptions<never>): Envelope {
    const { name, clock } = this.#dependencies;
    const ttlMs = ttl === undefined ? undefined : checkDuration('ttl', ttl, 1, LONGEST_RETENTION_MS);
    if (ttlMs !== undefined && ttlMs > this.#retentionMs) {
      throw invalidOption('ttl', 'at most the retention, which is 7 days unless messaging() has set another', ttl);
    }
    const now = clock.now();
    return {
      kind: 'message',
      topic: checkTopic(topic),
      to: checkTo(to),
      sender: name,
      sentAt: new Date(now),
      ...(ttlMs !== undefined && { expiresAt: new Date(now + ttlMs) }),
      headers: withTraceContext(checkHeaders(headers)),
    };
  }

  #write(outgoing: readonly Outgoing[]): Promise<void> {
    const { database, collections } = this.#dependencies;
    let insert: ReturnType<typeof inserterOf> | undefined;
    return database.run('Publishing', async (send) => {
      insert ??= inserterOf(collections.messages, await assignIds(send, collections.messages, outgoing));
      await insert(send);
    });
  }
}
