import { TailraceError } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { shelfOf, type Root } from '../formats.js';
import type { Ledger } from '../ledger.js';
import type { Catalogue } from './catalogue.js';
import { LetterRecords } from './letter-records.js';

/** How long the other partitions' count is trusted. */
const RECOUNT_MS = 1000;

/** How many more letters a partition may store, since `deadLetters.max` covers all partitions. */
export class Room {
  readonly #ground: { readonly ledger: Ledger; readonly root: Root; readonly index: number };
  readonly #catalogue: Catalogue;
  #elsewhere = { count: 0, at: -Infinity };

  constructor(ground: { readonly ledger: Ledger; readonly root: Root; readonly index: number }, catalogue: Catalogue) {
    this.#ground = ground;
    this.#catalogue = catalogue;
  }

  /** An old count of the other partitions' letters serves only if it leaves room for all that are `wanted`. */
  async left(max: number, wanted: number): Promise<number> {
    const left = () => max - this.#catalogue.size - this.#elsewhere.count;
    const isStale = left() < wanted || performance.now() - this.#elsewhere.at >= RECOUNT_MS;
    if (this.#ground.root.partitions > 1 && isStale) {
      this.#elsewhere = { count: await this.#countElsewhere(), at: performance.now() };
    }
    return left();
  }

  fullError(max: number): TailraceError {
    return new TailraceError(
      'DEAD_LETTERS_FULL',
      `${quote(this.#ground.root.id)} has ${max} dead letters, and no room for the next. Nothing has been skipped. Ask for ` +
        'admin(id).deadLetters.retry() or discard() (in a shell, `tailrace dead-letters`), or raise deadLetters.max, ' +
        'and subscribe again.',
    );
  }

  /** Leaves out the letters that have a request, or one partition could fail before another had made room. */
  async #countElsewhere(): Promise<number> {
    const { ledger, root, index } = this.#ground;
    const requested = (await new LetterRecords(ledger).readRequests()).flatMap(({ letters }) => letters);
    const leaving = new Set(requested.filter((id) => !this.#catalogue.get(id))).size;
    const counts = await ledger.eachPartition(root, async (other) =>
      other === index ? 0 : shelfOf(root, other, (await ledger.readCheckpoint(other))?.value).count,
    );
    return Math.max(0, counts.reduce((sum, count) => sum + count) - leaving);
  }
}
