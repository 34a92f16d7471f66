// Tells a real difference from one that live writes explain.
//
//   start watching ──▶ the mirror catches up ──▶ read both sides ──▶ the watcher catches up
//
// A write to a suspect before the watch began has been copied by the time of the read, and the watcher sees any other.
// Reading twice would not do: a document that is toggled between two values can look the same both times.

import { randomUUID } from 'node:crypto';
import { TailraceError } from '@tailrace/core';
import { abortable } from '@tailrace/core/internal';
import { keyOf, type Key } from '../bson/key.js';
import type { Host } from '../options.js';
import type { Pair } from '../pair/pair.js';
import { compare, type Mismatch } from './compare.js';
import type { MirrorState } from './report.js';
import type { WaitForMirror } from './wait-for-mirror.js';

/** The status of a subscription under `autoStart: false`. */
const HELD = 'Waiting for start()';

export interface Subject {
  readonly host: Host;
  readonly pair: Pair;
  readonly waitForMirror: WaitForMirror | undefined;
}

export interface Ruling {
  readonly real: readonly Mismatch[];
  readonly changing: readonly Mismatch[];
}

export class Referee {
  mirror: MirrorState = 'unknown';
  readonly #subject: Subject;
  readonly #signal: AbortSignal;

  constructor(subject: Subject, signal: AbortSignal) {
    this.#subject = subject;
    this.#signal = signal;
  }

  async rule(suspects: readonly Key[]): Promise<Ruling> {
    if (suspects.length === 0) return { real: [], changing: [] };
    const { pair, waitForMirror } = this.#subject;
    const signal = this.#signal;
    const untouched = new Set(suspects);
    await using watcher = await this.#watch(untouched);
    if (watcher.status().reason === HELD) {
      const problem = 'A difference is judged by watching the source, and autoStart: false holds every subscription.';
      throw new TailraceError('INVALID_STATE', `${problem} Call start() first.`);
    }

    if (waitForMirror && this.mirror !== 'not-running') {
      this.mirror = (await waitForMirror(signal)) ? 'running' : 'not-running';
    }
    // The watch starts after the last write, which a majority read may not see yet.
    if (this.mirror !== 'running') await watcher.caughtUp({ signal });
    const mismatches = await compare(pair, suspects, signal);
    if (mismatches.length > 0) await watcher.caughtUp({ signal });
    return {
      real: mismatches.filter(({ key }) => untouched.has(key)),
      changing: mismatches.filter(({ key }) => !untouched.has(key)),
    };
  }

  /** Takes each key that is written from now on out of the set. */
  async #watch(untouched: Set<Key>) {
    const { collection, codec } = this.#subject.pair.source;
    const starting = this.#subject.host.subscribe({
      id: `verify-${randomUUID()}`,
      collection: collection.collectionName,
      durable: false,
      images: 'none',
      filter: { project: { _id: 1 } },
      batchHandler(changes) {
        for (const change of changes) untouched.delete(keyOf(codec.bson(change).documentKey));
      },
      // A failure would go to `onFatal`, and by default end the program that only asked for a report.
      retry: { attempts: 1 },
      onFailure: 'skip',
      onDrop: 'skip',
      onHistoryLost: 'skip',
      onGap: () => untouched.clear(),
    });
    try {
      return await abortable(starting, this.#signal);
    } catch (error) {
      starting.then((watcher) => watcher.stop()).catch(() => {});
      throw error;
    }
  }
}
