import { isTailraceError } from '@tailrace/core';
import { chunks, Wakeup } from '@tailrace/core/internal';

const MOST_IN_WRITE = 1000;
const MOST_WRITE_BYTES = 4 * 1024 * 1024;

interface Entry<T> {
  readonly items: readonly T[];
  /** Shared by the entries of one call. */
  readonly call: { hasFailed: boolean; reject(error: unknown): void };
  readonly weight: number;
  /** Only the last entry of a call has it. */
  readonly resolve: (() => void) | undefined;
}

/** A number by which both limits of a write are one: up to `MOST_WRITE_BYTES`, and up to `MOST_IN_WRITE` items. */
const weightOf = ({ bytes }: { readonly bytes: number }) => Math.max(bytes, MOST_WRITE_BYTES / MOST_IN_WRITE - 1);

/**
 * Runs a few writes at a time, and puts what is added meanwhile into one write. With one at a time, the items are written
 * in the order in which they were added.
 */
export class WriteQueue<T extends { readonly bytes: number }> {
  readonly #write: (items: readonly T[]) => Promise<void>;
  readonly #concurrency: number;
  /** A set, because removing the first of many entries from an array moves all the others. */
  readonly #waiting = new Set<Entry<T>>();
  readonly #idle = new Wakeup();
  #running = 0;

  constructor(concurrency: number, write: (items: readonly T[]) => Promise<void>) {
    this.#concurrency = concurrency;
    this.#write = write;
  }

  /** There must be at least one item. If it rejects, the items after the write that has failed are not written. */
  add(items: readonly T[]): Promise<void> {
    return new Promise((resolve, reject) => {
      const call = { hasFailed: false, reject };
      const parts = [...chunks(items, MOST_WRITE_BYTES, weightOf)];
      for (const part of parts) {
        const weight = part.reduce((sum, item) => sum + weightOf(item), 0);
        this.#waiting.add({ items: part, call, weight, resolve: part === parts.at(-1) ? resolve : undefined });
      }
      if (this.#running < this.#concurrency) void this.#run();
    });
  }

  /** Resolves when nothing is left to write, or on abort. */
  async flushed(signal: AbortSignal): Promise<void> {
    while (this.#running > 0 && !signal.aborted) await this.#idle.wait(signal);
  }

  async #run(): Promise<void> {
    this.#running++;
    while (this.#waiting.size > 0) {
      const entries = this.#take();
      try {
        if (entries.length > 0) await this.#write(entries.flatMap(({ items }) => items));
        for (const { resolve } of entries) resolve?.();
      } catch (error) {
        // Those who wait would otherwise spend 20 s each to learn of the same outage.
        const others = isTailraceError(error, 'UNREACHABLE') ? this.#waiting : [];
        for (const { call } of [...entries, ...others]) {
          call.hasFailed = true;
          call.reject(error);
        }
      }
    }
    this.#running--;
    this.#idle.wake();
  }

  #take(): Entry<T>[] {
    const taken: Entry<T>[] = [];
    let weight = 0;
    for (const entry of this.#waiting) {
      if (taken.length > 0 && weight + entry.weight > MOST_WRITE_BYTES) break;
      this.#waiting.delete(entry);
      if (entry.call.hasFailed) continue;
      taken.push(entry);
      weight += entry.weight;
    }
    return taken;
  }
}
