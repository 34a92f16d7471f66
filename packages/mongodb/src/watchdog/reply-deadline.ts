import type { Limits } from './cursor-health.js';

/** A router's token moves only when every shard has written, and an idle shard writes every 10 to 20 s. */
const LEAST_FROZEN_ON_ROUTER_MS = 30_000;

/**
 * How long one reader waits for a reply, across its attempts. A server that is working through unmatched data looks
 * silent, and behind a router it looks stuck. So each attempt that times out doubles the deadline, and only progress
 * resets it.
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

  /** The position has moved. A slow reply keeps the longer deadline, since the next may be as slow. */
  progressed(waitedMs: number): void {
    this.#stalls = 0;
    if (waitedMs < this.timeoutMs) this.silences = 0;
  }
}

/** Doubles the timeout for each attempt that made no progress. */
export function deadlineAfter(failedAttempts: number, timeoutMs: number): number {
  return timeoutMs * 2 ** Math.min(failedAttempts, 20);
}
