import type { TransactionContext } from '@tailrace/blocking';
import type { Document, HandlerContext, Subscription } from '@tailrace/core';
import type { Message } from './format/message.js';
import type {
  AnswerOptions,
  ListenOptions,
  PublishManyOptions,
  PublishOptions,
  RequestAllOptions,
  RequestOptions,
} from './options.js';
import type { Peer } from './peers.js';

/** Maps each topic to `{ payload }`, or to `{ payload, answer }` if it is for requests. */
export type TopicMap<T> = { readonly [Topic in keyof T]: { readonly payload: unknown; readonly answer?: unknown } };

/** The map of a bus whose topics nobody has declared. */
export type AnyTopics = Record<string, { readonly payload: Document[string]; readonly answer?: Document[string] }>;

export type RequestTopic<T> = string extends keyof T
  ? string
  : { [Topic in keyof T & string]: 'answer' extends keyof T[Topic] ? Topic : never }[keyof T & string];

export type MessageTopic<T> = string extends keyof T ? string : Exclude<keyof T & string, RequestTopic<T>>;

export type PayloadOf<T extends TopicMap<T>, Topic> = T[Topic & keyof T]['payload'];
export type AnswerOf<T extends TopicMap<T>, Topic> = T[Topic & keyof T]['answer'];

type Handler<Input, Context = HandlerContext> = (input: NoInfer<Input>, context: Context) => unknown;
type Batched = { readonly batch: object };
type Single = { readonly batch?: undefined };
type Transactional = { readonly transactional: true };

/** `Tx` is what the store gives a transactional handler. */
export interface Bus<T extends TopicMap<T> = AnyTopics, Tx = unknown> extends AsyncDisposable {
  /** What other processes give as `to` to reach this one. */
  readonly name: string;

  /** Resolves with the message's id once a majority of the servers has it, or once it is part of the transaction. */
  publish<Topic extends MessageTopic<T>>(
    topic: Topic,
    payload: PayloadOf<T, Topic>,
    options?: PublishOptions,
  ): Promise<string>;

  /** Publishes a message for each payload, in order. It checks them all before it sends any. */
  publishMany<Topic extends MessageTopic<T>, P extends PayloadOf<T, Topic>>(
    topic: Topic,
    payloads: readonly P[],
    options?: PublishManyOptions<P>,
  ): Promise<string[]>;

  /** Every message that is published after it has resolved reaches the handler. */
  listen<Topic extends MessageTopic<T>, P = PayloadOf<T, Topic>>(
    topic: Topic,
    handler: Handler<Message<P>[], TransactionContext<Tx>>,
    options: ListenOptions<P> & Batched & Transactional,
  ): Promise<Subscription>;
  listen<Topic extends MessageTopic<T>, P = PayloadOf<T, Topic>>(
    topic: Topic,
    handler: Handler<Message<P>[]>,
    options: ListenOptions<P> & Batched,
  ): Promise<Subscription>;
  listen<Topic extends MessageTopic<T>, P = PayloadOf<T, Topic>>(
    topic: Topic,
    handler: Handler<Message<P>, TransactionContext<Tx>>,
    options: ListenOptions<P> & Single & Transactional,
  ): Promise<Subscription>;
  listen<Topic extends MessageTopic<T>, P = PayloadOf<T, Topic>>(
    topic: Topic,
    handler: Handler<Message<P>>,
    options?: ListenOptions<P> & Single,
  ): Promise<Subscription>;

  /** One of the answering processes gets each request. The handler's result, or its error, is the answer. */
  answer<Topic extends RequestTopic<T>, P = PayloadOf<T, Topic>>(
    topic: Topic,
    handler: (
      request: NoInfer<Message<P>>,
      context: HandlerContext,
    ) => AnswerOf<T, Topic> | PromiseLike<AnswerOf<T, Topic>>,
    options?: AnswerOptions<P>,
  ): Promise<Subscription>;

  /** Rejects with `REQUEST_TIMEOUT`, or with `REMOTE_ERROR`, whose `cause` has the other side's name, message and code. */
  request<Topic extends RequestTopic<T>>(
    topic: Topic,
    payload: PayloadOf<T, Topic>,
    options?: RequestOptions,
  ): Promise<AnswerOf<T, Topic>>;

  /**
   * Asks every answering process, and yields the answers as they come. If a process answers with an error, it throws
   * `REMOTE_ERROR` after the other answers.
   */
  requestAll<Topic extends RequestTopic<T>>(
    topic: Topic,
    payload: PayloadOf<T, Topic>,
    options?: RequestAllOptions,
  ): AsyncIterableIterator<AnswerOf<T, Topic>>;

  /** The running processes, this one included, sorted by name. */
  peers(): Promise<Peer[]>;

  /** Stops this bus's handlers, finishes its publishes, and rejects the requests that still wait. Closing Tailrace does it too. */
  close(): Promise<void>;
}
