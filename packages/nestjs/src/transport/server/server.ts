import { Server, type CustomTransportStrategy, type MessageHandler, type MsPattern } from '@nestjs/microservices';
import type { Bus } from '@tailrace/messaging';
import { Connection, type Endpoint, type TailraceEvents, type TailraceStatus } from '../connection.js';
import { checkServerOptions, type TailraceServerOptions } from '../options.js';
import { invokerOf, type Hooks, type Invoke } from './invoke.js';
import type { Declared } from './routes.js';
import { serve } from './serve.js';

/** Binds a handler to this transport in an application that has several: `@EventPattern('paid', TAILRACE_TRANSPORT)`. */
export const TAILRACE_TRANSPORT: symbol = Symbol.for('tailrace.nestjs.transport');

/** The `strategy` of a microservice that gets its events and requests through MongoDB. */
export class TailraceServer extends Server<TailraceEvents, TailraceStatus> implements CustomTransportStrategy {
  override transportId: NonNullable<Server['transportId']> = TAILRACE_TRANSPORT;
  readonly #declared: Declared<Invoke>[] = [];
  readonly #connection: Connection<Endpoint>;
  /** The first releases of Nest 11 have no processing hooks. */
  readonly #hooks: Hooks = {
    start: (context, proceed) =>
      this.onProcessingStartHook ? this.onProcessingStartHook(this.transportId, context, proceed) : proceed(),
    end: (context) => this.onProcessingEndHook?.(this.transportId, context),
  };

  constructor(options: TailraceServerOptions = {}) {
    super();
    checkServerOptions(options);
    const start = (bus: Bus) => serve(bus, this.#declared, options);
    this.#connection = new Connection(options, start, (status) => this._status$.next(status));
  }

  override addHandler(
    pattern: MsPattern,
    handler: MessageHandler,
    isEventHandler = false,
    extras: Record<string, unknown> = {},
  ): void {
    const topic = this.normalizePattern(pattern);
    this.#declared.push({ topic, handler: invokerOf(handler, this.#hooks), isEvent: isEventHandler, extras });
    // Nest links the event handlers of a pattern through `next`, so that the first one calls the rest. Here each may have
    // its own group, so Nest's list gets a stand-in.
    super.addHandler(pattern, (data, context) => handler(data, context), isEventHandler, extras);
  }

  /** Once it has called back, every new event and request reaches its handler. */
  async listen(callback: (error?: unknown) => void): Promise<void> {
    await this.#connection.open().then(() => callback(), callback);
  }

  /** Waits for the running handlers, up to `stopTimeout`, and ends the open streams with an error. */
  close(): Promise<void> {
    return this.#connection.close();
  }

  on<Event extends keyof TailraceEvents, Callback extends TailraceEvents[Event]>(
    event: Event,
    callback: Callback,
  ): void {
    this.#connection.on(event, callback);
  }

  /** The bus. */
  unwrap<T = Bus>(): T {
    return this.#connection.current().bus as T;
  }
}
