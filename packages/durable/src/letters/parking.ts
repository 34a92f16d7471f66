import type { CheckpointStore, Parked, Parking, RunContext } from '@tailrace/core';
import { Wakeup } from '@tailrace/core/internal';
import { nextPoll } from '../rounds.js';
import type { SubscriptionRecords } from '../subscription-records.js';
import { clearRequests } from './admin.js';
import { LetterRecords } from './letter-records.js';
import type { PartitionLetters } from './partition-letters.js';
import { pendingRequestsOf, type PendingRequests } from './requests.js';

const LEAST_POLL_MS = 20;
const MOST_POLL_MS = 1000;

export interface ParkingDependencies {
  readonly letters: PartitionLetters;
  /** Calls through these records are aborted when the reader drains. */
  readonly records: SubscriptionRecords;
  /** Ends the ownership if a call to the store fails. */
  readonly guard: <T>(call: Promise<T>) => Promise<T>;
  readonly store: CheckpointStore;
  readonly everyMs: number;
}

/** The `Parking` capability for one partition's letters. A partition polls for requests only while it has letters. */
export function parkingOf(
  { letters, records, guard, store, everyMs }: ParkingDependencies,
  { notify, draining }: RunContext,
): Parking {
  const { letterIndex } = letters;
  const letterRecords = new LetterRecords(records);
  const parked = new Wakeup();
  const pollMs = Math.min(Math.max(everyMs, LEAST_POLL_MS), MOST_POLL_MS);
  /** For each letter that the model has read, the names of the retry requests that it was read for. */
  const retriesOf = new WeakMap<Parked, readonly string[]>();
  let pendingRequests: PendingRequests | undefined;
  let cleared = new Set<string>();
  /**
   * Keeps the polling going for one more round, since the last letter may be gone while its request is still stored.
   */
  let mayHaveRequests = false;

  /** Carries out the discards, and returns the keys that are to be retried. */
  async function carryOutRequests(isActive: (key: string) => boolean): Promise<Iterable<string>> {
    const hadLetters = letterIndex.size > 0;
    const requests = await letterRecords.readRequests();
    let now = pendingRequestsOf(requests, letterIndex, isActive);
    if (now.discards.size > 0) {
      await guard(letters.discard(now.discards));
      for (const letter of now.discards) notify({ type: 'dead-letter-settled', letter, outcome: 'discarded' });
      now = pendingRequestsOf(requests, letterIndex, isActive);
    }
    pendingRequests = now;

    // A finished request needs clearing once. If it is still stored after that, the rest of it belongs to other
    // partitions.
    if ([...now.done].some(([name, own]) => own.size > 0 || !cleared.has(name))) await clearRequests(records, now.done);
    cleared = new Set(now.done.keys());
    mayHaveRequests = hadLetters;
    // Decide again, since a key may have failed again meanwhile.
    return pendingRequestsOf(requests, letterIndex, isActive).retries;
  }

  async function read(keys: readonly string[], limits: { each: number; bytes: number }) {
    const names = pendingRequests?.names;
    const found = await guard(letters.read(keys, limits));
    for (const [key, ofKey] of found) for (const letter of ofKey) retriesOf.set(letter, names?.get(key) ?? []);
    return found;
  }

  return {
    get size() {
      return letterIndex.size;
    },
    holds: (key) => letters.holds(key),
    isReplay: (key, change) => letters.isReplay(key, change),
    countOf: (key) => letterIndex.of(key)?.length ?? 0,
    regroup: (keyOf, signal) => guard(letters.regroup(keyOf, signal)),
    read,
    first: async (key) => (await read([key], { each: 1, bytes: Infinity })).get(key)?.[0],
    keep: (letter, failure) => guard(letters.keep(letter, failure, retriesOf.get(letter) ?? [])),
    remove: (letter) => guard(letters.remove(letter)),

    async park(key, change, failure, options) {
      const refusal = await guard(letters.park(key, change, failure, options));
      if (refusal) throw refusal;
      parked.wake();
    },

    async *due(isActive = () => false) {
      try {
        const retries = letterIndex.size > 0 || mayHaveRequests ? await carryOutRequests(isActive) : [];
        yield* [...new Set([...retries, ...letterIndex.unblocked()])].filter((key) => !isActive(key));
      } catch (error) {
        if (error !== draining.reason) throw error;
      }
    },

    async rest(signal) {
      if (letterIndex.size === 0 && !mayHaveRequests) await parked.wait(signal);
      await nextPoll(store, pollMs, signal);
    },
  };
}
