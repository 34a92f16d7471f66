import { isDate } from 'node:util/types';
import type { StandardSchema, SubscribeOptions } from '@tailrace/blocking';
import { describeIssues, timeoutOf, validatorOf } from '@tailrace/blocking/internal';
import { isTailraceError, TailraceError, type Change, type HandlerContext, type Subscription } from '@tailrace/core';
import { abortable, checkKeys, onAbort, quote, refOf } from '@tailrace/core/internal';
import { checkHandler, checkTopic } from '../check.js';
import type { Dependencies } from '../dependencies.js';
import { draftOf, type Draft, type Envelope } from '../format/draft.js';
import { ANYONE, EVERYONE, toMessage, type Message, type StoredMessage } from '../format/message.js';
import { Expiry } from '../listen/expiry.js';
import { selectionOf } from '../listen/selection.js';
import { answerIdOf, directIdOf } from '../listen/subscription-ids.js';
import { subscribePair } from '../listen/subscription-pair.js';
import type { AnswerOptions } from '../options.js';
import { repeatDetector } from '../repeats.js';
import { requestPriority } from '../request-priority.js';
import { inTraceOf } from '../tracing.js';
import { handlerTimeout, notARequest, remoteFailureOf, requestExpired } from './errors.js';
import { sendableOf, type RequestWriter } from './request-writer.js';
import { waitingRequestsOf } from './waiting-requests.js';

const DEFAULT_CONCURRENCY = 100;

export type AnswerHandler = (request: Message, context: HandlerContext) => unknown;

export async function answer(
  dependencies: Dependencies,
  writer: RequestWriter,
  topic: string,
  handler: AnswerHandler,
  options: AnswerOptions,
): Promise<Subscription> {
  checkTopic(topic);
  checkHandler(handler);
  checkKeys('answer', options, ['concurrency', 'partitions', 'timeout', 'schema', 'cursor']);
  const { host, name, instance, collections, clock, bson, report } = dependencies;
  const { concurrency = DEFAULT_CONCURRENCY, partitions, schema, cursor } = options;
  const id = answerIdOf(collections.messages, topic);
  const timeoutMs = timeoutOf(options.timeout) ?? Infinity;
  validatorOf(schema, id);
  const expiry = new Expiry(id, dependencies);
  const isRepeated = repeatDetector();

  async function call(request: StoredMessage, context: HandlerContext): Promise<unknown> {
    const received = toMessage(request, bson);
    const message = schema ? { ...received, payload: await validated(received, schema) } : received;
    return inTraceOf(message, () => handler(message, context));
  }

  /** Gives `undefined` if the request has expired first, since nobody waits for the answer then. */
  async function draftAnswer(
    request: StoredMessage,
    msLeft: number,
    context: HandlerContext,
  ): Promise<Draft | undefined> {
    // Unlike an `AbortScope`, it is not aborted when the call has succeeded.
    const limit = new AbortController();
    const { signal } = limit;
    const ms = Math.min(msLeft, timeoutMs);
    const timer = setTimeout(() => limit.abort(ms === timeoutMs ? handlerTimeout(ms) : requestExpired()), ms);
    const unregister = onAbort(context.signal, () => limit.abort(context.signal.reason));
    try {
      // A call that never settles must not keep its slot, nor hold the position back for ever.
      const result = await abortable(call(request, { ...context, signal }), signal);
      return draftOf(envelopeOf(request), result, bson);
    } catch (error) {
      // The partition has gone to another process, or this one is stopping. The next owner answers.
      context.signal.throwIfAborted();
      if (signal.aborted && ms !== timeoutMs) return undefined;
      const { _id: messageId, sender } = request;
      report({ type: 'request-failed', id, topic, messageId, sender, error, repeated: isRepeated() });
      return draftOf({ ...envelopeOf(request), error: remoteFailureOf(error) }, undefined, bson);
    } finally {
      clearTimeout(timer);
      unregister();
    }
  }

  function envelopeOf({ _id: request, instance: to = '', expiresAt }: StoredMessage): Envelope {
    const sentAt = new Date(clock.now());
    return { kind: 'answer', topic, to, request, sender: name, instance, sentAt, expiresAt, deleteAt: expiresAt };
  }

  async function handle(change: Change, context: HandlerContext): Promise<void> {
    const request = change.document as StoredMessage;
    const skip = (error: TailraceError) => report({ type: 'skipped', id, error, change: refOf(change) });
    if (!isDate(request.expiresAt)) return skip(notARequest());
    const msLeft = expiry.msLeft(request);
    if (msLeft <= 0) return expiry.report(request);
    requestPriority.noteRequest();
    const draft = await draftAnswer(request, msLeft, context);
    try {
      if (draft) await abortable(writer.send(sendableOf(draft)), context.signal);
    } catch (error) {
      // The server refuses the answer for good, and throwing would only have the handler called again.
      if (!isTailraceError(error, 'SOURCE_FAILED') && !isTailraceError(error, 'UNAUTHORIZED')) throw error;
      skip(error);
    }
  }

  const subscription = (id: string, ...to: string[]): SubscribeOptions => ({
    id,
    ...selectionOf(collections.messages, 'request', topic, to),
    concurrency,
    cursor,
    handler: handle,
  });
  return subscribePair(
    host,
    { ...subscription(id, ANYONE), partitions, ...(await waitingRequestsOf(id, topic, dependencies)) },
    { ...subscription(directIdOf(id), name, EVERYONE), durable: false },
  );
}

async function validated({ topic, payload }: Message, schema: StandardSchema): Promise<unknown> {
  const result = await schema['~standard'].validate(payload);
  if (!result.issues) return result.value;
  const message = `The payload does not fit the schema of ${quote(topic)}: ${describeIssues(result.issues)}.`;
  throw new TailraceError('INVALID_DOCUMENT', message);
}
