import type { FeedRequest, Position } from '@tailrace/core';
import { onAbort, setUnblockedTicks } from '@tailrace/core/internal';
import type { MongoClient } from 'mongodb';
import { timeOfKey } from '../position/key.js';
import { dateOf, keyOf } from '../position/position.js';
import type { Deployment } from '../server/deployment.js';
import type { Pulse } from './cursor-watch.js';
import { causeOf, nextDelay, NO_DELAY } from './delay.js';
import { majorityWatchOf, NO_MAJORITY } from './majority.js';

type Cause = 'majority' | 'shard' | 'skipping';

/** Gives ticks of a quarter of a second. */
const TICKS_OF_MS = 2000;

/** Reports with `source-waiting` and `source-waited` what holds one reader up, across its cursors and during a snapshot. */
export class SourceWait {
  /** The reader keeps this true while the consumer has an item and has not asked for the next. */
  isConsuming = false;
  readonly #notify: FeedRequest['notify'];
  readonly #position: () => Position;
  #delay = NO_DELAY;
  #isSharded = false;
  #lacksMajority = false;
  #reported: Cause | undefined;

  constructor(client: MongoClient, { notify, signal }: FeedRequest, position: () => Position) {
    this.#notify = notify;
    this.#position = position;
    majorityWatchOf(client).listen((isLate) => {
      this.#lacksMajority = isLate;
      this.#report();
    }, signal);
  }

  /** Follows one cursor until the signal is aborted. */
  watch(pulse: Pulse, { sharded, commitPoint, lastWrite }: Deployment, signal: AbortSignal): void {
    this.#isSharded = sharded;
    const head = commitPoint ?? lastWrite;
    const stop = setUnblockedTicks(TICKS_OF_MS, (ms) => {
      if (this.isConsuming) return;
      const lastReply = pulse.beats === 0 ? 'none' : pulse.token === undefined ? 'events' : 'empty';
      const position = timeOfKey(keyOf(this.#position()));
      this.#delay = nextDelay(this.#delay, { ms, sharded, head, position, lastReply });
      this.#report();
    });
    onAbort(signal, stop);
  }

  /** The notice `opened` has ended the wait in the status, so one that goes on is reported again. */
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
