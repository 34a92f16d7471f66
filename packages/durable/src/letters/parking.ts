import { sleep, Wakeup, type FeedRequest, type Parking } from '@tailrace/core';
import type { Ledger } from '../ledger.js';
import { LetterRecords } from './letter-records.js';
import type { OwnLetters } from './own-letters.js';

const LEAST_REST_MS = 20;
const MOST_REST_MS = 1000;

export interface ParkingParts {
  readonly letters: OwnLetters;
  /** Its calls end when the reader drains. */
  readonly ledger: Ledger;
  /** Ends the tenure on the error of a call to the store. */
  readonly guard: <T>(call: Promise<T>) => Promise<T>;
  readonly everyMs: number;
}

/** What a model gets of a partition's letters. Only a partition that has some looks for requests. */
export function parkingOf(
  { letters, ledger, guard, everyMs }: ParkingParts,
  { notify, draining }: FeedRequest,
): Parking {
  const { catalogue } = letters;
  const records = new LetterRecords(ledger);
  const parked = new Wakeup();
  const restMs = Math.min(Math.max(everyMs, LEAST_REST_MS), MOST_REST_MS);

  async function* carryOutRequests(): AsyncGenerator<string> {
    for (const { name, action, letters: ids } of await records.readRequests()) {
      const own = ids.flatMap((id) => catalogue.get(id) ?? []);
      if (own.length === 0) continue;
      const keys = new Set(own.map(({ key }) => key));
      const concerned = [...keys].flatMap((key) => catalogue.of(key)!.map(({ id }) => id));
      if (action === 'retry') {
        yield* keys;
      } else {
        await guard(letters.remove(own.map(({ id }) => id)));
        for (const { id } of own) notify({ type: 'dead-letter-settled', letter: id, outcome: 'discarded' });
      }

      const done = new Set(own.map(({ id }) => id));
      const gone = new Set(concerned.filter((id) => !catalogue.get(id)));
      await records.editRequests((requests) =>
        requests.map((each) => ({
          ...each,
          letters: each.letters.filter((id) => !gone.has(id) && !(each.name === name && done.has(id))),
        })),
      );
    }
  }

  return {
    get size() {
      return catalogue.size;
    },
    holds: (key) => letters.holds(key),
    isReplay: (key, change) => letters.isReplay(key, change),
    first: (key) => guard(letters.first(key)),
    keep: (letter, setback) => guard(letters.keep(letter, setback)),
    remove: ({ id }) => guard(letters.remove([id])),

    async park(key, change, setback, terms) {
      const refusal = await guard(letters.park(key, change, setback, terms));
      if (refusal) throw refusal;
      parked.wake();
    },

    async *due() {
      try {
        if (catalogue.size > 0) yield* carryOutRequests();
        yield* catalogue.unblocked();
      } catch (error) {
        if (error !== draining.reason) throw error;
      }
    },

    async rest(signal) {
      if (catalogue.size === 0) await parked.wait(signal);
      await sleep(restMs, signal);
    },
  };
}
