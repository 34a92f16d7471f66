import type { BlockingModel, DeliveryOptions, StandardSchema } from '@tailrace/blocking';
import type { Duration, SubscriptionOptions } from '@tailrace/core';
import type { MessageKey } from './format/message.js';

/** What `createTailrace` or `blockingModel` returns. `Tx` is what its store gives a transactional handler. */
export type Host<Tx = unknown> = Pick<BlockingModel<Tx>, 'subscribe' | 'admin' | 'capability'>;

export interface MessagingOptions {
  /** What other processes give as `to`. By default it is made of the host name, the process id and a random part. */
  readonly name?: string | undefined;
  /** In Tailrace's own database. `'tailrace_messages'` by default. */
  readonly collection?: string | undefined;
  /** How long the collection keeps a message. Without it, the collection keeps its retention, and a new one gets `'7d'`. */
  readonly retention?: Duration | undefined;
  /** How often this process tells `peers()` that it is running. `'3s'` by default. */
  readonly heartbeat?: Duration | undefined;
}

/** The driver's `ClientSession`. It is typed by shape, so that one from another copy of the driver is accepted. */
export interface SessionLike {
  inTransaction(): boolean;
}

interface SendOptions {
  /** The `bus.name` of the one process that is to get it. */
  readonly to?: string | undefined;
  readonly headers?: Readonly<Record<string, string | undefined>> | undefined;
}

export interface PublishOptions extends SendOptions {
  /** The message commits or aborts with this session's transaction. */
  readonly session?: SessionLike | undefined;
  /** The messages of one topic and one key are handled in order. */
  readonly key?: MessageKey | undefined;
  /** After this long the message is no longer delivered. */
  readonly ttl?: Duration | undefined;
}

export interface PublishManyOptions<P> extends Omit<PublishOptions, 'key'> {
  /** One key for all the messages, or a function that gives each its own. */
  readonly key?: MessageKey | ((payload: P) => MessageKey | undefined) | undefined;
}

export interface RequestOptions extends SendOptions {
  /** How long to wait for the answer. `'30s'` by default. */
  readonly timeout?: Duration | undefined;
  /** Ends the wait. The other side may still handle the request. */
  readonly signal?: AbortSignal | undefined;
}

export interface RequestAllOptions extends Omit<RequestOptions, 'to'> {
  /** It ends as soon as this many processes have answered. Otherwise it ends at the timeout. */
  readonly count?: number | undefined;
}

export interface ListenOptions<P = unknown>
  extends
    Pick<SubscriptionOptions, 'partitions' | 'cursor'>,
    Pick<DeliveryOptions, 'concurrency' | 'timeout' | 'retry' | 'onFailure' | 'deadLetters' | 'onGap'> {
  /** One of the group's processes gets each message, also one that was sent while none was running. */
  readonly group?: string | undefined;
  /** Where a new group begins: `'now'` by default, `'snapshot'` for every message that is still kept, or a `Date`. */
  readonly start?: SubscriptionOptions['start'];
  /** Checks each payload, and replaces it with its output. One that does not fit goes to `onFailure` at once. */
  readonly schema?: StandardSchema<P> | undefined;
  /** With it, the handler gets a list of messages. */
  readonly batch?: Omit<NonNullable<DeliveryOptions['batch']>, 'wholeTransactions'> | undefined;
  /** Stores the group's position in `context.transaction`, together with the handler's writes. */
  readonly transactional?: boolean | undefined;
}

export interface AnswerOptions<P = unknown> extends Pick<SubscriptionOptions, 'partitions' | 'cursor'> {
  /** How many requests a partition handles at once. 100 by default. */
  readonly concurrency?: number | undefined;
  /** The time limit for one call of the handler. When it passes, the answer is the error `HANDLER_TIMEOUT`. */
  readonly timeout?: Duration | undefined;
  /** Checks each payload, and replaces it with its output. If one does not fit, the answer is the error `INVALID_DOCUMENT`. */
  readonly schema?: StandardSchema<P> | undefined;
}
