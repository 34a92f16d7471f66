import { appendFileSync, closeSync, openSync, readSync } from 'node:fs';
import type { Entry } from '../check/evidence.js';

/** Follows the file to which all consumers append. */
export class Journal implements Disposable {
  readonly #entries: Entry[] = [];
  readonly #path: string;
  readonly #file: number;
  readonly #buffer = Buffer.alloc(1 << 16);
  #partial = '';

  constructor(path: string) {
    this.#path = path;
    this.#file = openSync(path, 'a+');
  }

  append(entry: Entry): void {
    appendFileSync(this.#path, `${JSON.stringify(entry)}\n`);
  }

  /** Returns a function that gives the entries that were written after this call. */
  fromNow(): () => Entry[] {
    const { length } = this.read();
    return () => this.read().slice(length);
  }

  /** Returns all entries that have been written so far. */
  read(): readonly Entry[] {
    for (let size; (size = readSync(this.#file, this.#buffer)) > 0;) {
      const lines = (this.#partial + this.#buffer.toString('latin1', 0, size)).split('\n');
      this.#partial = lines.pop()!;
      // A kill can cut a write short, and the next entry then follows on the same line. The partial entry is dropped,
      // since the handler that wrote it never returned.
      for (const line of lines) this.#entries.push(JSON.parse(line.slice(line.lastIndexOf('{"type"'))) as Entry);
    }
    return this.#entries;
  }

  [Symbol.dispose](): void {
    closeSync(this.#file);
  }
}
