import { AsyncLocalStorage } from 'node:async_hooks';
import type { ChangeRef } from '../contracts/change.js';

/** What a partition can be waiting for. The union may grow. */
export type WaitCause = 'handler' | 'retry' | 'hook' | 'ack' | 'window' | 'subscriber';

const calls = new AsyncLocalStorage<number>();
let lastCall = 0;

/** What one partition has in hand. A model writes it for each change, so it is plain fields; the status reads it. */
export class Work {
  cause: WaitCause | undefined;
  /** The oldest change in hand, or else the last one. A quiet position clears it. */
  change: ChangeRef | undefined;
  inFlight = 0;
  since = 0;
  handled = 0;
  #call: number | undefined;

  wait(cause: WaitCause, change: ChangeRef | undefined, inFlight: number): void {
    this.cause = cause;
    this.change = change;
    this.inFlight = inFlight;
    this.since = Date.now();
  }

  done(handled: number): void {
    this.cause = undefined;
    this.inFlight = 0;
    this.handled += handled;
    this.#call = undefined;
  }

  quiet(): void {
    this.change = undefined;
  }

  /** Runs the user's code so that it can be recognised, across its awaits, until `done`. */
  call<A, B>(code: (a: A, b: B) => unknown, a: A, b: B): unknown {
    this.#call = ++lastCall;
    return calls.run(this.#call, code, a, b);
  }

  /** Whether the code now running is the call in hand. If it waited for the run to end, it would wait for itself. */
  isCaller(): boolean {
    return this.#call !== undefined && calls.getStore() === this.#call;
  }
}
