import { deadlineAfter, type Limits } from './verdict.js';

/** A router's token moves only when every shard has written, which an idle one does every 10 to 20 s. */
const LEAST_FROZEN_ON_ROUTER_MS = 30_000;

/**
 * How long one reader waits, across its tries. A server that is working through unmatched data looks silent, and behind a
 * router it looks stuck. So each try that is given up doubles the wait, and only progress brings it back down.
 */
export class ReplyDeadline {
  readonly timeoutMs: number;
  silences = 0;
  #stalls = 0;

  constructor(timeoutMs: number) {
    this.timeoutMs = timeoutMs;
  }

  limits(sharded: boolean): Limits {
    const frozenMs = Math.max(this.timeoutMs, sharded ? LEAST_FROZEN_ON_ROUTER_MS : 0);
    return { silentMs: deadlineAfter(this.silences, this.timeoutMs), frozenMs: deadlineAfter(this.#stalls, frozenMs) };
  }

  wentSilent(): void {
    this.silences++;
  }

  stalled(): void {
    this.#stalls++;
  }

  /** The server had nothing more to send, so it is not busy with a long reply. */
  idled(): void {
    this.silences = 0;
  }

  /** After a reply that was slow, the next may be as slow. */
  progressed(waitedMs: number): void {
    this.#stalls = 0;
    if (waitedMs < this.timeoutMs) this.silences = 0;
  }
}
