import { AsyncLocalStorage } from 'node:async_hooks';
import type { ChangeRef } from '../contracts/change.js';
import type { WaitCause } from '../contracts/notice.js';

/** One call of the user's code. The model that made it clears `work` when the call has settled. */
export interface Call {
  work: Work | undefined;
}

const calls = new AsyncLocalStorage<Call>();

/**
 * What one partition has in progress, for the status to report. A model updates it for each change, so it has only
 * plain fields.
 */
export class Work {
  cause: WaitCause | undefined;
  /** The oldest change in progress, or else the last one. A quiet position clears it. */
  change: ChangeRef | undefined;
  inFlight = 0;
  since = 0;
  handled = 0;
  /** Set while the dead letters that were due when the run began are being delivered, which `caughtUp()` waits for. */
  dueLetters: Promise<void> | undefined;

  wait(cause: WaitCause, change: ChangeRef | undefined, inFlight: number, since = Date.now()): void {
    this.cause = cause;
    this.change = change;
    this.inFlight = inFlight;
    this.since = since;
  }

  done(handled: number): void {
    this.cause = undefined;
    this.inFlight = 0;
    this.handled += handled;
  }

  quiet(): void {
    this.change = undefined;
  }

  /** Runs the user's code so that `isCaller` recognises it, even after an `await`. */
  run<A, B>(call: Call, code: (a: A, b: B) => unknown, a: A, b: B): unknown {
    return calls.run(call, code, a, b);
  }

  /**
   * Whether the running code is inside one of this partition's handler calls. If that code waited for the run to end,
   * it would wait for itself.
   */
  isCaller(): boolean {
    return calls.getStore()?.work === this;
  }
}
