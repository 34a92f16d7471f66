// Turns what a @MessagePattern gives into the answer to its request.

import { setImmediate } from 'node:timers/promises';
import type { HandlerContext } from '@tailrace/core';
import { onAbort } from '@tailrace/core/internal';
import type { Message } from '@tailrace/messaging';
import { callerOf, toAnswer, type Caller, type PacketBody, type Reply } from '../protocol.js';
import { INTERNAL_ERROR, type Invoke } from './invoke.js';
import type { Streams } from './streams.js';

export async function answerOf(
  invoke: Invoke,
  request: Message,
  context: HandlerContext,
  streams: Streams,
): Promise<unknown> {
  const caller = callerOf(request);
  if (caller) return toAnswer(await replyTo(caller, invoke, request, context, streams));
  let last: unknown;
  await invoke(request, context, (value) => (last = value));
  return last;
}

async function replyTo(
  caller: Caller,
  invoke: Invoke,
  request: Message,
  context: HandlerContext,
  streams: Streams,
): Promise<Reply> {
  // A stream outlives its request, so the handler gets a signal of its own.
  const controller = new AbortController();
  const detach = onAbort(context.signal, () => controller.abort(context.signal.reason));
  const early: PacketBody[] = [];
  let write: (body: PacketBody) => void;
  await new Promise<void>((begun) => {
    write = (body) => {
      early.push(body);
      begun();
    };
    invoke(request, { ...context, signal: controller.signal }, (value) => write({ type: 'value', value })).then(
      () => write({ type: 'complete' }),
      (error: unknown) => write({ type: 'error', error: asJson(error) }),
    );
  });
  // An Observable of one value completes in the same turn of the event loop. With an interceptor, every result is one.
  await setImmediate();
  detach();
  context.signal.throwIfAborted();

  const single = singleReplyOf(early);
  if (single) return single;
  const stream = streams.open(caller, controller, early);
  write = (body) => stream.write(body);
  return stream.reply;
}

/** Gives `undefined` if the reply needs a stream. */
function singleReplyOf([first, second]: readonly PacketBody[]): Reply | undefined {
  if (first?.type === 'complete') return { type: 'value' };
  if (first?.type === 'error') return first;
  return first?.type === 'value' && second?.type === 'complete' ? first : undefined;
}

/** An error travels as JSON, as on Redis. So of an `Error` only the enumerable fields arrive, and never the stack. */
function asJson(error: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(error)) || INTERNAL_ERROR;
  } catch {
    return INTERNAL_ERROR;
  }
}
