import type { FeedRequest, Parked, Parking } from '@tailrace/core';
import { sleep, Wakeup } from '@tailrace/core/internal';
import type { Ledger } from '../ledger.js';
import { clearRequests } from './any-process.js';
import { LetterRecords } from './letter-records.js';
import type { OwnLetters } from './own-letters.js';
import { agendaOf, type Agenda } from './requests.js';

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
  /** The retries for whose sake each letter in the model's hands was read. */
  const askedBy = new WeakMap<Parked, readonly string[]>();
  let agenda: Agenda | undefined;
  let cleared = new Set<string>();
  /** The last letter may have gone while its request is still stored. */
  let mayHaveRequests = false;

  /** Gives the keys that are to be retried. */
  async function carryOutRequests(isActive: (key: string) => boolean): Promise<Iterable<string>> {
    const hadLetters = catalogue.size > 0;
    const requests = await records.readRequests();
    let now = agendaOf(requests, catalogue, isActive);
    if (now.discards.size > 0) {
      await guard(letters.discard(now.discards));
      for (const letter of now.discards) notify({ type: 'dead-letter-settled', letter, outcome: 'discarded' });
      now = agendaOf(requests, catalogue, isActive);
    }
    agenda = now;

    // What is left of a request that has been cleared is other partitions' work.
    if ([...now.done].some(([name, own]) => own.size > 0 || !cleared.has(name))) await clearRequests(ledger, now.done);
    cleared = new Set(now.done.keys());
    mayHaveRequests = hadLetters;
    // A key may have failed again meanwhile.
    return agendaOf(requests, catalogue, isActive).retries;
  }

  async function read(keys: readonly string[], limits: { each: number; bytes: number }) {
    const names = agenda?.names;
    const found = await guard(letters.read(keys, limits));
    for (const [key, ofKey] of found) for (const letter of ofKey) askedBy.set(letter, names?.get(key) ?? []);
    return found;
  }

  return {
    get size() {
      return catalogue.size;
    },
    holds: (key) => letters.holds(key),
    isReplay: (key, change) => letters.isReplay(key, change),
    countOf: (key) => catalogue.of(key)?.length ?? 0,
    regroup: (keyOf, signal) => guard(letters.regroup(keyOf, signal)),
    read,
    first: async (key) => (await read([key], { each: 1, bytes: Infinity })).get(key)?.[0],
    keep: (letter, setback) => guard(letters.keep(letter, setback, askedBy.get(letter) ?? [])),
    remove: (letter) => guard(letters.remove(letter)),

    async park(key, change, setback, terms) {
      const refusal = await guard(letters.park(key, change, setback, terms));
      if (refusal) throw refusal;
      parked.wake();
    },

    async *due(isActive = () => false) {
      try {
        const retries = catalogue.size > 0 || mayHaveRequests ? await carryOutRequests(isActive) : [];
        yield* [...new Set([...retries, ...catalogue.unblocked()])].filter((key) => !isActive(key));
      } catch (error) {
        if (error !== draining.reason) throw error;
      }
    },

    async rest(signal) {
      if (catalogue.size === 0 && !mayHaveRequests) await parked.wait(signal);
      await sleep(restMs, signal);
    },
  };
}
