import type { WritePacket } from '@nestjs/microservices';
import { TailraceError } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { Bus, RequestOptions } from '@tailrace/messaging';
import { CONTROL_TOPIC, toReply, withCaller, type Control, type Packet, type PacketBody } from '../protocol.js';

/** So that one late ping does not end a stream. */
const PINGS_PER_TIMEOUT = 3;

export interface Request extends Pick<RequestOptions, 'headers' | 'to'> {
  readonly topic: string;
  readonly data: unknown;
  readonly timeoutMs: number;
}

export type Respond = (packet: WritePacket<unknown>) => void;

interface IncomingStream {
  readonly id: string;
  readonly server: string;
  /** By index. A packet waits here for the answer, and for the packets before it. */
  readonly waiting: Map<number, Packet>;
  next: number;
}

/** A failure is ignored, since both sides give a silent stream up. */
export function sendControl(bus: Bus, to: string, type: Control['type'], stream: string): void {
  bus.publish(CONTROL_TOPIC, { type, stream } satisfies Control, { to }).catch(() => {});
}

/** One `send()`: its request, and the stream that may follow the answer. */
export class Call {
  readonly #bus: Bus;
  readonly #id: string;
  readonly #request: Request;
  readonly #respond: Respond;
  readonly #onEnd: () => void;
  readonly #ended = new AbortController();
  /** The streams that a server may still be running for this call. */
  readonly #streams = new Map<string, IncomingStream>();
  #followed: IncomingStream | undefined;
  #pings: NodeJS.Timeout | undefined;
  #silence: NodeJS.Timeout | undefined;

  constructor(bus: Bus, id: string, request: Request, respond: Respond, onEnd: () => void) {
    this.#bus = bus;
    this.#id = id;
    this.#request = request;
    this.#respond = respond;
    this.#onEnd = onEnd;
  }

  get isStreaming(): boolean {
    return this.#followed !== undefined;
  }

  /** Resolves once the answer has come or the call has ended. */
  async send(): Promise<void> {
    const { topic, data, headers = {}, to, timeoutMs } = this.#request;
    const { signal } = this.#ended;
    const caller = { call: this.#id, sender: this.#bus.name, timeoutMs };
    try {
      const options = { to, timeout: timeoutMs, signal, headers: withCaller(headers, caller) };
      const reply = toReply(await this.#bus.request(topic, data, options));
      if (reply.type === 'value') this.#finish({ response: reply.value });
      else if (reply.type === 'error') this.fail(reply.error);
      else if (!signal.aborted) this.#follow(this.#streamOf(reply.stream, reply.server));
    } catch (error) {
      this.fail(error);
    }
  }

  receive(packet: Packet, server: string): void {
    const stream = this.#streamOf(packet.stream, server);
    if (packet.index >= stream.next) stream.waiting.set(packet.index, packet);
    if (stream === this.#followed) this.#deliverWaiting(stream);
  }

  fail(error: unknown): void {
    this.#finish({ err: error });
  }

  end(): void {
    if (this.#ended.signal.aborted) return;
    this.#ended.abort();
    clearInterval(this.#pings);
    clearTimeout(this.#silence);
    for (const { id, server } of this.#streams.values()) sendControl(this.#bus, server, 'cancel', id);
    this.#onEnd();
  }

  #finish(last: WritePacket<unknown>): void {
    if (this.#ended.signal.aborted) return;
    this.end();
    this.#respond({ ...last, isDisposed: true });
  }

  #streamOf(id: string, server: string): IncomingStream {
    const stream = this.#streams.get(id) ?? { id, server, waiting: new Map(), next: 0 };
    this.#streams.set(id, stream);
    return stream;
  }

  #follow(stream: IncomingStream): void {
    const { topic, timeoutMs } = this.#request;
    this.#followed = stream;
    this.#pings = setInterval(
      () => sendControl(this.#bus, stream.server, 'ping', stream.id),
      timeoutMs / PINGS_PER_TIMEOUT,
    );
    this.#silence = setTimeout(() => this.fail(silentServer(stream.server, topic, timeoutMs)), timeoutMs);
    this.#deliverWaiting(stream);
  }

  /** Only a packet in its turn counts as a sign of life, so a stream that has lost one times out. */
  #deliverWaiting(stream: IncomingStream): void {
    while (!this.#ended.signal.aborted) {
      const packet = stream.waiting.get(stream.next);
      if (!packet) return;
      stream.waiting.delete(stream.next++);
      this.#silence?.refresh();
      this.#deliver(packet, stream);
    }
  }

  #deliver(packet: PacketBody, { id, server }: IncomingStream): void {
    if (packet.type === 'pong') return;
    if (packet.type === 'value') return this.#respond({ response: packet.value });
    this.#streams.delete(id);
    if (packet.type === 'error') this.fail(packet.error);
    else if (packet.type === 'abort') this.fail(abortedStream(server, this.#request.topic, packet.reason));
    else this.#finish({});
  }
}

function silentServer(server: string, topic: string, timeoutMs: number): TailraceError {
  const cause = `${quote(server)} has been silent for ${timeoutMs} ms in its reply to ${quote(topic)}.`;
  return new TailraceError(
    'REQUEST_TIMEOUT',
    `${cause} It may have crashed. Send the request again, or raise timeout.`,
  );
}

function abortedStream(server: string, topic: string, reason: string): TailraceError {
  return new TailraceError('REMOTE_ERROR', `${quote(server)} has broken off its reply to ${quote(topic)}: ${reason}`);
}
