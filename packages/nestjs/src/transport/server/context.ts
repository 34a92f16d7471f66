import { BaseRpcContext } from '@nestjs/microservices';
import type { HandlerContext } from '@tailrace/core';
import type { Message, MessageHeaders, MessageKey } from '@tailrace/messaging';

/** What `@Ctx()` gives a handler. */
export class TailraceContext extends BaseRpcContext<[message: Message<unknown>, context: HandlerContext]> {
  /** The same on every delivery, and unique to this message: an idempotency key. */
  getId(): string {
    return this.args[0].id;
  }

  /** The pattern, as Nest has normalised it. */
  getTopic(): string {
    return this.args[0].topic;
  }

  getHeaders(): MessageHeaders {
    return this.args[0].headers;
  }

  /** The headers, under the name by which instrumentation reads them on Nest's own transports. */
  getMetadata(): MessageHeaders {
    return this.getHeaders();
  }

  getKey(): MessageKey | undefined {
    return this.args[0].key;
  }

  /** The `name` of the process that has sent it. */
  getSender(): string {
    return this.args[0].sender;
  }

  /** By MongoDB's clock. */
  getSentAt(): Date {
    return this.args[0].sentAt;
  }

  /** Aborted when the result no longer counts: after a timeout, when a client leaves a stream, or at a forced stop. */
  getSignal(): AbortSignal {
    return this.args[1].signal;
  }

  /** Counts from 1. */
  getAttempt(): number {
    return this.args[1].attempt;
  }

  /** What a handler with `transactional: true` writes through. `Tx` is `MongoTransaction` for the default store. */
  getTransaction<Tx = unknown>(): Tx {
    return this.args[1].transaction as Tx;
  }
}
