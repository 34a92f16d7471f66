// The driver waits for ever on a command that it writes just as the socket closes, whatever `socketTimeoutMS` says. Only a
// signal ends that wait, and a handler passes none. So the database that a handler gets adds one to its statements.

import { abortable } from '@tailrace/core/internal';
import type { ClientSession, Db } from 'mongodb';
import { CallLimit } from './call-limit.js';

/** By default the server has ended the transaction by then. */
const LONGEST_MS = 60_000;

/** The deadline of each step of one transaction. */
export class StepLimit implements Disposable {
  readonly #ms: number;
  #limit: CallLimit | undefined;

  /** The client's own timeout goes first, where it works. */
  constructor({ client }: Db) {
    this.#ms = 2 * (client.options.socketTimeoutMS ?? 0) || LONGEST_MS;
  }

  /** For a step that begins now. */
  next(): AbortSignal {
    if (this.#limit?.signal.aborted === false) this.#limit.extend();
    else this.#limit = new CallLimit(this.#ms);
    return this.#limit.signal;
  }

  /** For a step that takes no signal. */
  wait<T>(step: Promise<T>): Promise<T> {
    return abortable(step, this.next());
  }

  /** A database or a collection whose calls with that session are steps. */
  applyTo<T extends object>(target: T, session: ClientSession): T {
    const limited = (argument: unknown) =>
      (argument as { session?: unknown } | undefined)?.session === session
        ? { signal: this.next(), ...(argument as object) }
        : argument;
    return new Proxy(target, {
      get: (_, property) => {
        const member: unknown = Reflect.get(target, property);
        if (typeof member !== 'function' || property === 'constructor') return member;
        return (...args: unknown[]): unknown => {
          const result = member.apply(target, args.map(limited)) as object;
          return property === 'collection' ? this.applyTo(result, session) : result;
        };
      },
    });
  }

  [Symbol.dispose](): void {
    this.#limit?.[Symbol.dispose]();
  }
}
