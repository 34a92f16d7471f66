// The replies that a server goes on sending after it has answered their requests.

import { randomUUID } from 'node:crypto';
import { TailraceError } from '@tailrace/core';
import { messageOf } from '@tailrace/core/internal';
import type { Bus } from '@tailrace/messaging';
import { PACKET_TOPIC, type Caller, type Control, type Packet, type PacketBody, type Reply } from '../protocol.js';

const CLOSING = 'The server is closing. Send the request again.';

export class Streams {
  readonly #bus: Bus;
  readonly #open = new Map<string, OutgoingStream>();
  #isClosed = false;

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  /** `handler` is aborted if the stream ends before the handler does. `early` is what the handler has given so far. */
  open(caller: Caller, handler: AbortController, early: readonly PacketBody[]): OutgoingStream {
    const id = randomUUID();
    const stream = new OutgoingStream(this.#bus, id, caller, handler, () => this.#open.delete(id));
    this.#open.set(id, stream);
    for (const body of early) stream.write(body);
    if (this.#isClosed) stream.abort(CLOSING);
    return stream;
  }

  /** An unknown stream has ended, or belongs to another server with this name. */
  control({ type, stream: id }: Control): void {
    const stream = this.#open.get(id);
    if (type === 'ping') stream?.pinged();
    else stream?.cancel(new TailraceError('INVALID_STATE', 'The client has unsubscribed, so it wants no more values.'));
  }

  close(): void {
    this.#isClosed = true;
    for (const stream of this.#open.values()) stream.abort(CLOSING);
  }
}

class OutgoingStream {
  readonly #bus: Bus;
  readonly #id: string;
  readonly #caller: Caller;
  readonly #handler: AbortController;
  readonly #onEnd: () => void;
  readonly #silence: NodeJS.Timeout;
  #count = 0;
  #hasEnded = false;

  constructor(bus: Bus, id: string, caller: Caller, handler: AbortController, onEnd: () => void) {
    this.#bus = bus;
    this.#id = id;
    this.#caller = caller;
    this.#handler = handler;
    this.#onEnd = onEnd;
    const reason = `The client has been silent for ${caller.timeoutMs} ms. Send the request again, or raise timeout.`;
    this.#silence = setTimeout(() => this.abort(reason), caller.timeoutMs);
  }

  get reply(): Reply {
    return { type: 'stream', stream: this.#id, server: this.#bus.name };
  }

  write(body: PacketBody): void {
    if (this.#hasEnded) return;
    const index = this.#count++;
    this.#publish(body, index).catch((error: unknown) => {
      // The abort takes the place of the failed packet, so the client gets every value before it and none after it.
      this.#publish({ type: 'abort', reason: messageOf(error) }, index).catch(() => {});
      this.cancel(error);
    });
    if (body.type === 'complete' || body.type === 'error') this.#end();
  }

  pinged(): void {
    this.#silence.refresh();
    this.write({ type: 'pong' });
  }

  /** Stops the handler, and tells the client why. */
  abort(reason: string): void {
    this.write({ type: 'abort', reason });
    this.cancel(new TailraceError('INVALID_STATE', reason));
  }

  cancel(reason: unknown): void {
    if (this.#hasEnded) return;
    this.#end();
    this.#handler.abort(reason);
  }

  #end(): void {
    this.#hasEnded = true;
    clearTimeout(this.#silence);
    this.#onEnd();
  }

  #publish(body: PacketBody, index: number): Promise<unknown> {
    const { call, sender } = this.#caller;
    return this.#bus.publish(PACKET_TOPIC, { ...body, call, stream: this.#id, index } satisfies Packet, { to: sender });
  }
}
