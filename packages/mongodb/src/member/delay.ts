// Decides from samples of a cursor whether it is skipping a backlog, or waiting for a shard.

import { compareTimes, type Time } from '../position/token.js';

/** Skipping a backlog for less than this is not worth a notice. */
const SKIPPING_MS = 2000;
/**
 * A skip counts as over only after this much idle time, because a router sends empty replies while it waits for a slow
 * shard.
 */
const IDLE_MS = 1000;
/** A router's position moves only when every shard has written, and an idle shard writes every 10 to 20 s. */
const IDLE_SHARD_SECONDS = 25;

export interface Delay {
  readonly position: Time | undefined;
  /** The time spent in the backlog since the last change was delivered. */
  readonly skippingMs: number;
  readonly idleMs: number;
  /** The time since the position last moved or events arrived. */
  readonly stillMs: number;
}

export interface DelaySample {
  readonly ms: number;
  readonly sharded: boolean;
  /** The source's newest cluster time when the cursor was opened. */
  readonly head: Time;
  readonly position: Time;
  readonly lastReply: 'none' | 'empty' | 'events';
}

export const NO_DELAY: Delay = { position: undefined, skippingMs: 0, idleMs: 0, stillMs: 0 };

/**
 * Adds one tick's sample of the cursor. Ticks count only while the consumer is waiting for an item, so a slow handler
 * is never mistaken for a slow source.
 */
export function nextDelay(delay: Delay, sample: DelaySample): Delay {
  const { ms, position, lastReply } = sample;
  const isStill = lastReply !== 'events' && delay.position && compareTimes(delay.position, position) === 0;
  const stillMs = isStill ? delay.stillMs + ms : 0;
  if (isInBacklog(sample)) return { position, stillMs, skippingMs: delay.skippingMs + ms, idleMs: 0 };
  const idleMs = delay.idleMs + ms;
  return { position, stillMs, skippingMs: idleMs >= IDLE_MS ? 0 : delay.skippingMs, idleMs };
}

export function causeOf({ skippingMs, stillMs }: Delay, sharded: boolean): 'shard' | 'skipping' | undefined {
  if (sharded && stillMs >= IDLE_SHARD_SECONDS * 1000) return 'shard';
  return skippingMs >= SKIPPING_MS ? 'skipping' : undefined;
}

/** Whether the delay may come to have a cause. */
export function isDelayed({ skippingMs, stillMs }: Delay, { sharded }: DelaySample): boolean {
  return skippingMs > 0 || (sharded && stillMs >= IDLE_MS);
}

function isInBacklog({ sharded, head, position, lastReply }: DelaySample): boolean {
  // All the changes of a transaction have one cluster time, so events at the head's own time may still be backlog.
  if (lastReply === 'events') return compareTimes(position, head) <= 0;
  if (sharded) return position.t < head.t - IDLE_SHARD_SECONDS;
  return lastReply === 'none' && compareTimes(position, head) < 0;
}
