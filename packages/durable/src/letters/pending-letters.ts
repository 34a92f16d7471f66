import type { Change, ParkOptions, TailraceError } from '@tailrace/core';
import { orderKeyOf, type Letter, type LetterEntry } from './formats.js';

/**
 * A change that is waiting to be stored. It is encoded only when it is written, since the encoded text is larger than
 * the change.
 */
export interface PendingLetter {
  readonly entry: LetterEntry;
  readonly change: Change;
  readonly bytes: number;
  readonly letter: Omit<Letter, 'change'>;
  readonly options: ParkOptions;
}

interface Waiting extends PendingLetter {
  readonly resolve: (refusal: TailraceError | undefined) => void;
  readonly reject: (error: unknown) => void;
}

/** The letters that are not stored yet, in the order of parking. */
export class PendingLetters {
  readonly #waiting: Waiting[] = [];
  readonly #countOfKey = new Map<string, number>();

  get size(): number {
    return this.#waiting.length;
  }

  get first(): PendingLetter | undefined {
    return this.#waiting[0];
  }

  /** A key whose letter was refused stays held, so that no later change of it is delivered. */
  holds(key: string): boolean {
    return this.#countOfKey.has(key);
  }

  /** Resolves when the letter is stored, or with `DEAD_LETTERS_FULL` if there is no room for it. */
  add(letter: PendingLetter): Promise<TailraceError | undefined> {
    this.#count(letter, 1);
    return new Promise((resolve, reject) => this.#waiting.push({ ...letter, resolve, reject }));
  }

  /** The oldest letters, up to `most` and up to `mostBytes`. The first is always among them. */
  group(most: number, mostBytes: number): PendingLetter[] {
    let bytes = 0;
    const end = this.#waiting.findIndex((each, at) => at >= most || ((bytes += each.bytes) > mostBytes && at > 0));
    return this.#waiting.slice(0, end < 0 ? undefined : end);
  }

  stored(count: number): void {
    for (const letter of this.#waiting.splice(0, count)) {
      this.#count(letter, -1);
      letter.resolve(undefined);
    }
  }

  refuseAll(refusal: TailraceError): void {
    for (const { resolve } of this.#waiting.splice(0)) resolve(refusal);
  }

  failAll(error: unknown): void {
    for (const { reject } of this.#waiting.splice(0)) reject(error);
  }

  #count({ entry }: PendingLetter, more: number): void {
    const key = orderKeyOf(entry);
    const count = (this.#countOfKey.get(key) ?? 0) + more;
    if (count > 0) this.#countOfKey.set(key, count);
    else this.#countOfKey.delete(key);
  }
}
