// A listener whose handler does no I/O would work through a backlog without a break. Each step of a request would then wait
// for the event loop, and also for a processor if MongoDB shares the machine.

import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** All listeners together begin calls for this long, and then let the event loop turn. */
const TURN_MS = 1;
/** For `withinMs` after a request, they also rest for `ms` after that many messages in one turn. */
const REST = { withinMs: 100, messages: 50, ms: 2 };

class RequestPriority {
  #lastRequestAt = -Infinity;
  #turn: { readonly began: number; messages: number } | undefined;
  #break: Promise<void> | undefined;

  /** A request is being sent or handled. */
  noteRequest(): void {
    this.#lastRequestAt = performance.now();
  }

  /** Calls `deliver` for that many messages, at once or after a break. */
  admit(messages: number, deliver: () => unknown): unknown {
    if (this.#break) return this.#break.then(() => this.admit(messages, deliver));
    const now = performance.now();
    const turn = this.#turn ?? this.#beginTurn(now);
    const mustRest = turn.messages >= REST.messages && now - this.#lastRequestAt < REST.withinMs;
    if (!mustRest && now - turn.began < TURN_MS) {
      turn.messages += messages;
      return deliver();
    }
    this.#break = (mustRest ? sleep(REST.ms) : nextTurn()).then(() => (this.#break = this.#turn = undefined));
    return this.admit(messages, deliver);
  }

  #beginTurn(began: number) {
    setImmediate(() => (this.#turn = undefined));
    return (this.#turn = { began, messages: 0 });
  }
}

/** One for the process, since all its buses share the event loop. */
export const requestPriority = new RequestPriority();
