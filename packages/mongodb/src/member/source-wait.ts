import type { Context, Notify, Position } from '@tailrace/core';
import { AbortScope, onAbort, setUnblockedTicks } from '@tailrace/core/internal';
import type { MongoClient } from 'mongodb';
import type { ResumableCursor } from '../cursor/resumable-cursor.js';
import { clusterTimeOf, dateOf } from '../position/position.js';
import { compareTimes, type Time } from '../position/token.js';
import { majorityWatchOf, NO_MAJORITY } from '../watchdog/majority.js';
import type { Plan } from './plan.js';

type Cause = 'majority' | 'shard' | 'skipping';

/** `setUnblockedTicks` divides this into ticks of a quarter of a second. */
const TICKS_OF_MS = 2000;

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

function isInBacklog({ sharded, head, position, lastReply }: DelaySample): boolean {
  // All the changes of a transaction have one cluster time, so events at the head's own time may still be backlog.
  if (lastReply === 'events') return compareTimes(position, head) <= 0;
  if (sharded) return position.t < head.t - IDLE_SHARD_SECONDS;
  return lastReply === 'none' && compareTimes(position, head) < 0;
}

/**
 * Reports why one reader gets no changes, with the notices `source-waiting` and `source-waited`. It lasts across the
 * reader's server cursors, and also works during a snapshot.
 */
export class SourceWait {
  /** The member keeps this true while the consumer has an item and has not asked for the next. */
  isConsuming = false;
  readonly #notify: Notify;
  readonly #signal: AbortSignal;
  readonly #position: () => Position;
  #delay = NO_DELAY;
  #isSharded = false;
  #lacksMajority = false;
  #reported: Cause | undefined;

  constructor(client: MongoClient, { notify, signal }: Context, position: () => Position) {
    this.#notify = notify;
    this.#signal = signal;
    this.#position = position;
    majorityWatchOf(client).listen((isLate) => {
      this.#lacksMajority = isLate;
      this.#report();
    }, signal);
  }

  /** Samples the cursor's activity until the result is disposed of, or the signal is aborted. */
  follow(cursor: Pick<ResumableCursor<Plan>, 'current'>): Disposable {
    const following = new AbortScope(this.#signal);
    const stop = setUnblockedTicks(TICKS_OF_MS, (ms) => {
      if (this.isConsuming || !cursor.current) return;
      const { activity, deployment } = cursor.current;
      const { sharded, commitPoint, lastWrite } = deployment;
      const lastReply = activity.replies === 0 ? 'none' : activity.token === undefined ? 'events' : 'empty';
      const position = clusterTimeOf(this.#position());
      this.#isSharded = sharded;
      this.#delay = nextDelay(this.#delay, { ms, sharded, head: commitPoint ?? lastWrite, position, lastReply });
      this.#report();
    });
    onAbort(following.signal, stop);
    return following;
  }

  /** The notice `opened` clears the wait in the status, so a wait that continues must be reported again. */
  opened(): void {
    if (this.#cause !== undefined) this.#reported = undefined;
    this.#report();
  }

  gaveChanges(): void {
    this.#delay = NO_DELAY;
    this.#report();
  }

  get #cause(): Cause | undefined {
    return this.#lacksMajority ? 'majority' : causeOf(this.#delay, this.#isSharded);
  }

  #report(): void {
    const cause = this.#cause;
    if (cause === this.#reported) return;
    this.#reported = cause;
    if (cause === undefined) return this.#notify({ type: 'source-waited' });
    const reason = reasonOf(cause, dateOf(this.#position()).toISOString());
    this.#notify({ type: 'source-waiting', cause: cause === 'skipping' ? cause : 'majority', reason });
  }
}

function reasonOf(cause: Cause, time: string): string {
  switch (cause) {
    case 'majority':
      return NO_MAJORITY;
    case 'shard':
      return (
        `The router has sent nothing after ${time}, because it waits for every shard. Look for one whose writes are ` +
        'not reaching a majority, that has no primary, or that is reading a long backlog'
      );
    case 'skipping':
      return `The stream is skipping to its position or its next change, from ${time} on, past changes that were handled before or do not match`;
  }
}
