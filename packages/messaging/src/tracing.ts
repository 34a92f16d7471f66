// Carries OpenTelemetry's context in a message's headers. Until a program registers an SDK, none of this has any effect.

import {
  context,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Context,
  type SpanOptions,
} from '@opentelemetry/api';
import { messageOf } from '@tailrace/core/internal';
import type { Message, MessageHeaders } from './format/message.js';

const SCOPE = '@tailrace/messaging';

/** Gives `undefined` if there is no header at all. A header of the caller's wins. */
export function withTraceContext(headers: MessageHeaders): MessageHeaders | undefined {
  const carrier = {};
  propagation.inject(context.active(), carrier);
  const all = { ...carrier, ...headers };
  return Object.keys(all).length > 0 ? all : undefined;
}

const senderContextOf = ({ headers }: Message) => propagation.extract(ROOT_CONTEXT, headers);

/** Runs a handler in the context that its message was sent in. */
export function inTraceOf(message: Message, handle: () => unknown): unknown {
  const parent = senderContextOf(message);
  if (parent === ROOT_CONTEXT) return handle();
  return inSpan(message.topic, { attributes: { 'messaging.message.id': message.id } }, parent, handle);
}

/** A span has one parent, so that of a batch is linked to each sender's instead. */
export function inTraceOfBatch(messages: readonly Message[], handle: () => unknown): unknown {
  const links = messages.flatMap((message) => {
    const sent = trace.getSpanContext(senderContextOf(message));
    return sent ? [{ context: sent }] : [];
  });
  if (links.length === 0) return handle();
  const attributes = { 'messaging.batch.message_count': messages.length };
  return inSpan(messages[0]!.topic, { links, attributes }, ROOT_CONTEXT, handle);
}

function inSpan(topic: string, own: SpanOptions, parent: Context, handle: () => unknown): unknown {
  const attributes = {
    'messaging.system': 'tailrace',
    'messaging.operation.name': 'process',
    'messaging.operation.type': 'process',
    'messaging.destination.name': topic,
    ...own.attributes,
  };
  const options = { ...own, kind: SpanKind.CONSUMER, attributes };
  return trace.getTracer(SCOPE).startActiveSpan(`process ${topic}`, options, parent, async (span) => {
    try {
      return await handle();
    } catch (error) {
      span.setStatus({ code: SpanStatusCode.ERROR, message: messageOf(error) });
      throw error;
    } finally {
      span.end();
    }
  });
}
