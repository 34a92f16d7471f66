// Turns a listener's handler and schema, which are about messages, into those of a subscription, which are about changes.

import type { SchemaResult, StandardSchema, SubscribeOptions } from '@tailrace/blocking';
import { validatorOf } from '@tailrace/blocking/internal';
import type { Change, HandlerContext } from '@tailrace/core';
import type { Dependencies } from '../dependencies.js';
import { toMessage, type Message, type StoredMessage } from '../format/message.js';
import type { ListenOptions } from '../options.js';
import { requestPriority } from '../request-priority.js';
import { inTraceOf, inTraceOfBatch } from '../tracing.js';
import { Expiry } from './expiry.js';

export type ListenHandler = (input: Message | Message[], context: HandlerContext) => unknown;

/** A change's document, which the schema may have been through. */
interface Received extends StoredMessage {
  /** Set if the schema has not checked it, because it had expired. */
  readonly hasExpired?: true;
}

export function deliveryOf(
  id: string,
  handler: ListenHandler,
  { batch, schema }: ListenOptions,
  dependencies: Dependencies,
): Pick<SubscribeOptions, 'handler' | 'batchHandler' | 'schema'> {
  const { bson } = dependencies;
  const expiry = new Expiry(id, dependencies);

  /** It runs for each attempt, since a message can expire while it is retried. */
  function unexpired(change: Change): Message | undefined {
    const received = change.document as Received;
    if (!received.hasExpired && expiry.msLeft(received) > 0) return toMessage(received, bson);
    expiry.report(received);
    return undefined;
  }

  function callWithOne(change: Change, context: HandlerContext): unknown {
    // The partition may have been lost during a break.
    context.signal.throwIfAborted();
    const message = unexpired(change);
    return message && inTraceOf(message, () => handler(message, context));
  }

  function callWithBatch(changes: readonly Change[], context: HandlerContext): unknown {
    context.signal.throwIfAborted();
    const messages = changes.map(unexpired).filter((message) => message !== undefined);
    return messages.length === 0 ? undefined : inTraceOfBatch(messages, () => handler(messages, context));
  }

  function validate(document: unknown): SchemaResult<Received> | Promise<SchemaResult<Received>> {
    const stored = document as StoredMessage;
    if (expiry.msLeft(stored) <= 0) return { value: { ...stored, hasExpired: true } };
    const { payload, headers } = toMessage(stored, bson);
    const withOutput = (result: SchemaResult<unknown>) =>
      result.issues ? result : { value: { ...stored, payload: result.value, headers, escaped: false } };
    const result = schema!['~standard'].validate(payload);
    return 'then' in result ? Promise.resolve(result).then(withOutput) : withOutput(result);
  }

  const ofDocument: StandardSchema = { '~standard': { version: 1, vendor: 'tailrace', validate } };
  const checks = validatorOf(schema, id) && { schema: ofDocument };
  if (batch === undefined) {
    return { ...checks, handler: (change, context) => requestPriority.admit(1, () => callWithOne(change, context)) };
  }
  return {
    ...checks,
    batchHandler: (changes, context) => requestPriority.admit(changes.length, () => callWithBatch(changes, context)),
  };
}
