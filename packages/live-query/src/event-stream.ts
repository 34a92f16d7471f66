import type { ServerResponse } from 'node:http';
import type { ErrorCode } from '@tailrace/core';
import { invalidOption, onAbort } from '@tailrace/core/internal';

const HEADERS = {
  'Content-Type': 'text/event-stream; charset=utf-8',
  // A compressor holds small writes back. `no-transform` turns it off, in Express's middleware as in a proxy.
  'Cache-Control': 'no-store, no-transform',
  'X-Accel-Buffering': 'no',
};
const LINE_END = /\r\n|\r|\n/g;

/** One response as Server-Sent Events. Once it is over, whoever ended it, nothing more is written. */
export class EventStream {
  readonly #response: ServerResponse;
  readonly #gone = new AbortController();
  readonly #leave = () => this.#gone.abort();
  #keepAlive: NodeJS.Timeout | undefined;

  constructor(response: ServerResponse) {
    if (typeof response?.writeHead !== 'function') {
      throw invalidOption('The response of serveEvents', 'that of node:http or Express', response);
    }
    this.#response = response;
    response.on('close', this.#leave);
    // A response that waits behind another on its connection is not told when that closes.
    response.req.socket.on('close', this.#leave);
  }

  get over(): boolean {
    const { destroyed, writableEnded, req } = this.#response;
    return this.#gone.signal.aborted || destroyed || writableEnded || req.socket.destroyed;
  }

  onGone(listener: () => void): void {
    onAbort(this.#gone.signal, listener);
  }

  begin(keepAlive: number): void {
    if (this.over) return;
    const response = this.#response;
    if (!response.headersSent) response.writeHead(200, HEADERS);
    // Express sends HEAD to a GET route, and that client has no reason to close its connection.
    if (response.req.method === 'HEAD') return this.end();
    this.#keepAlive = setInterval(() => {
      if (!this.over && !response.writableNeedDrain) response.write(':\n\n');
    }, keepAlive);
  }

  /** Resolves when the client can take more, or has gone. */
  async send(name: string, data: string): Promise<void> {
    if (this.over || this.#response.write(frame(name, data))) return;
    await new Promise<void>((resolve) => {
      const unregister = onAbort(this.#gone.signal, resolve);
      this.#response.once('drain', () => {
        unregister();
        resolve();
      });
    });
  }

  /** Ends with an error status if it is not too late for one, and otherwise with an event. */
  fail(code: ErrorCode): void {
    if (this.over) return;
    const response = this.#response;
    const data = JSON.stringify({ type: 'failed', code });
    // Not named `error`, which an EventSource keeps for its connection.
    if (response.headersSent) return void response.end(frame('failed', data));
    const headers = { 'Content-Type': 'application/json', 'Cache-Control': 'no-store' };
    response.writeHead(code === 'UNREACHABLE' ? 503 : 500, headers).end(data);
  }

  end(): void {
    clearInterval(this.#keepAlive);
    this.#response.off('close', this.#leave).req.socket.off('close', this.#leave);
    if (!this.over) this.#response.end();
  }
}

/** Each line of the data is marked as data, so that none can end the event or begin another. */
function frame(name: string, data: string): string {
  return `event: ${name}\ndata: ${data.replace(LINE_END, '\ndata: ')}\n\n`;
}
