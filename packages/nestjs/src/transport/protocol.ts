// What a TailraceClient and a TailraceServer say to each other. Processes of different releases share this format.
//
// A reply of one value, or of none, is the plain answer to the request. An error is an answer in an envelope. Any other
// reply is a stream: the answer only names it, and its packets follow as messages to the client's bus. The request is then
// over, since one that stayed open would expire, and would hold back the position of its subscription.

import type { Message, MessageHeaders } from '@tailrace/messaging';

export const PACKET_TOPIC = 'tailrace.nestjs.packet';
export const CONTROL_TOPIC = 'tailrace.nestjs.control';
const CALLER_HEADER = 'tailrace-nestjs';
const ENVELOPE = 'tailrace.nestjs';

/** A TailraceClient puts this in a header. A request without it comes from a plain bus, which knows no envelopes. */
export interface Caller {
  /** Unique to the request, also between buses that have one name. */
  readonly call: string;
  /** The name of the client's bus. */
  readonly sender: string;
  /** Each side gives a stream up when it has heard nothing from the other for this long. */
  readonly timeoutMs: number;
}

export type Reply =
  | { readonly type: 'value'; readonly value?: unknown }
  | { readonly type: 'error'; readonly error: unknown }
  /** A request that is handled again after a crash makes a second stream. The client follows the one that it is told of. */
  | { readonly type: 'stream'; readonly stream: string; readonly server: string };

export type PacketBody =
  | Exclude<Reply, { type: 'stream' }>
  | { readonly type: 'complete' | 'pong' }
  /** The transport has ended the stream, and not the handler. */
  | { readonly type: 'abort'; readonly reason: string };

export type Packet = PacketBody & { readonly call: string; readonly stream: string; readonly index: number };

/** From the client to the server of a stream. */
export interface Control {
  readonly type: 'ping' | 'cancel';
  readonly stream: string;
}

export const withCaller = (headers: object, caller: Caller) => ({
  ...headers,
  [CALLER_HEADER]: JSON.stringify(caller),
});

export function withoutCaller({ [CALLER_HEADER]: _caller, ...headers }: MessageHeaders): MessageHeaders {
  return headers;
}

export function callerOf({ headers, sender }: Pick<Message, 'headers' | 'sender'>): Caller | undefined {
  const header = headers[CALLER_HEADER];
  const caller = header === undefined ? undefined : (JSON.parse(header) as Caller);
  // A plain bus may have passed on the headers of a request that it was answering.
  return caller?.sender === sender ? caller : undefined;
}

const isEnvelope = (answer: unknown): answer is { [ENVELOPE]: Reply } =>
  typeof answer === 'object' && answer !== null && ENVELOPE in answer;

/** A value that looks like an envelope is put in one. */
export function toAnswer(reply: Reply): unknown {
  return reply.type === 'value' && !isEnvelope(reply.value) ? reply.value : { [ENVELOPE]: reply };
}

export function toReply(answer: unknown): Reply {
  return isEnvelope(answer) ? answer[ENVELOPE] : { type: 'value', value: answer };
}
