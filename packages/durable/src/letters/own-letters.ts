// The dead letters of a partition that this process owns.
//
// A letter counts once the checkpoint leads to it: checkpoint ──▶ pages ──▶ letters. So each edit writes what is new,
// then the checkpoint, which is fenced, and only then removes what is old. A crash leaves all of an edit or none.

import { inspect } from 'node:util';
import { Codec, isTailraceError, mapFew, quote, requireCapability, Serial, TailraceError } from '@tailrace/core';
import type { Capable, Change, Parked, ParkTerms, Position, Setback } from '@tailrace/core';
import { sweep } from '../forget.js';
import { shelfOf, type Root } from '../formats.js';
import type { Ledger } from '../ledger.js';
import { CONFLICT, type Fields, type Pen } from '../pen.js';
import { Catalogue, edited, type Edit } from './catalogue.js';
import { letterIdOf, storedErrorOf, versionOf, type Letter, type Tag } from './formats.js';
import { LetterRecords, shelfFor, type NamedPage } from './letter-records.js';

/** How long the other partitions' count is trusted. */
const RECOUNT_MS = 1000;

interface Arrival {
  readonly tag: Tag;
  readonly letter: Letter;
  readonly terms: ParkTerms;
  refusal?: TailraceError;
}

type Write = (fields: Fields) => Promise<{ error: unknown } | undefined | void>;

export interface Ground {
  readonly ledger: Ledger;
  readonly pen: Pen;
  readonly source: Capable;
  readonly root: Root;
  readonly index: number;
}

export class OwnLetters {
  /** What is stored. */
  readonly catalogue = new Catalogue();
  readonly #ground: Ground;
  readonly #records: LetterRecords;
  readonly #epoch: number;
  readonly #turns = new Serial();
  /** The keys of letters that are not stored yet, with their number. */
  readonly #arriving = new Map<string, number>();
  /** Those that come during one write share the next. */
  #group: { arrivals: Arrival[]; stored: Promise<void> } | undefined;
  #pages: readonly NamedPage[];
  #elsewhere = { count: 0, at: -Infinity };
  /** Once one is refused, a later change of its key must not be stored ahead of it. */
  #full: TailraceError | undefined;

  constructor(ground: Ground, pages: readonly NamedPage[]) {
    this.#ground = ground;
    this.#records = new LetterRecords(ground.ledger);
    this.#epoch = ground.root.restarted ?? ground.root.since;
    this.#pages = pages;
    this.catalogue.apply({ add: pages.flatMap(({ tags }) => tags) });
  }

  holds(key: string): boolean {
    return this.catalogue.of(key) !== undefined || this.#arriving.has(key);
  }

  /** A key's changes are dealt with in order, so one that is older than its last letter has been. */
  isReplay(key: string, change: Change): boolean {
    const last = this.catalogue.of(key)?.at(-1);
    if (last?.epoch !== this.#epoch) return false;
    return versionOf(change) < last.version || this.catalogue.get(this.#idOf(change)) !== undefined;
  }

  /** Gives the error that says that there is no room, or else nothing. */
  async park(
    key: string,
    change: Change,
    setback: Setback | undefined,
    terms: ParkTerms,
  ): Promise<TailraceError | undefined> {
    const tag: Tag = {
      id: this.#idOf(change),
      key,
      version: versionOf(change),
      epoch: this.#epoch,
      ...(setback && { failed: true }),
    };
    const letter: Letter = {
      change: this.#codec.encode(change),
      ...(setback && { error: storedErrorOf(setback.error) }),
      attempts: setback?.attempts ?? 0,
      parkedAt: Date.now(),
    };
    const arrival: Arrival = { tag, letter, terms };
    this.#arriving.set(key, (this.#arriving.get(key) ?? 0) + 1);
    this.#group ??= { arrivals: [], stored: this.#turns.run(() => this.#storeGroup()) };
    this.#group.arrivals.push(arrival);
    await this.#group.stored;
    return arrival.refusal;
  }

  first(key: string): Promise<Parked | undefined> {
    return this.#turns.run(async () => {
      const id = this.catalogue.of(key)?.[0]?.id;
      if (id === undefined) return undefined;
      const letter = await this.#records.readLetter(id);
      if (!letter) throw this.#records.missingLetter(id);
      return { id, change: letter.value.change };
    });
  }

  keep({ id }: Parked, { error, attempts }: Setback): Promise<void> {
    return this.#turns.run(async () => {
      const stored = await this.#records.readLetter(id);
      if (!stored) return;
      await this.#edit({ fail: id }, (fields) => this.#ground.pen.write(fields));
      const letter = { ...stored.value, error: storedErrorOf(error), attempts: stored.value.attempts + attempts };
      await this.#records.writeLetter(id, letter, stored);
    });
  }

  async remove(ids: readonly string[]): Promise<void> {
    await this.#remove(ids, (fields) => this.#ground.pen.write(fields));
  }

  /** `write` gives the error of a transaction that did not commit, and so does this. */
  removeIn({ id }: Parked, write: Write): Promise<{ error: unknown } | undefined> {
    return this.#remove([id], write);
  }

  #remove(ids: readonly string[], write: Write): Promise<{ error: unknown } | undefined> {
    return this.#turns.run(async () => {
      const own = ids.filter((id) => this.catalogue.get(id));
      if (own.length === 0) return undefined;
      // Read while this is still the owner. A later one may park the same change again.
      const revisions = await mapFew(own, (id) => this.#records.revisionOfLetter(id));
      const failure = await this.#edit({ remove: new Set(own) }, write);
      if (!failure) await this.#records.removeAll(revisions);
      return failure;
    });
  }

  async #storeGroup(): Promise<void> {
    const { arrivals } = this.#group!;
    const elsewhere = await this.#countElsewhere(arrivals[0]!.terms.max - this.catalogue.size - arrivals.length);
    this.#group = undefined;
    const accepted: Arrival[] = [];
    const ids = new Set<string>();
    for (const arrival of arrivals) {
      const { tag, terms } = arrival;
      if (elsewhere + this.catalogue.size + accepted.length >= terms.max) this.#full ??= this.#fullError(terms.max);
      if (this.#full) arrival.refusal = this.#full;
      else if (!this.catalogue.get(tag.id) && !ids.has(tag.id)) accepted.push(arrival);
      ids.add(tag.id);
    }

    if (accepted.length > 0) {
      await mapFew(accepted, ({ tag, letter }) => this.#records.writeLetter(tag.id, letter));
      const position: Position | undefined = accepted.at(-1)!.terms.position;
      await this.#edit({ add: accepted.map(({ tag }) => tag) }, (fields) =>
        this.#ground.pen.write({ ...fields, position }),
      );
    }
    for (const { tag } of arrivals.filter(({ refusal }) => !refusal)) {
      const left = this.#arriving.get(tag.key)! - 1;
      if (left > 0) this.#arriving.set(tag.key, left);
      else this.#arriving.delete(tag.key);
    }
  }

  async #edit(edit: Edit, write: Write): Promise<{ error: unknown } | undefined> {
    const [before, after] = [this.#pages, edited(this.#pages, edit)];
    const fresh = after.filter((page) => !before.includes(page));
    await this.#records.writePages(fresh);
    const parked = { ...shelfFor(after), divided: this.#ground.root.divided ?? 0 };
    const failure = await write({ parked }).catch(async (error: unknown) => {
      if (error === CONFLICT) await this.#sweepIfForgotten();
      throw error;
    });
    if (!failure) {
      this.#pages = after;
      this.catalogue.apply(edit);
    }
    const unused = failure ? fresh : before.filter((page) => !after.includes(page));
    await this.#records.removePages(unused.map(({ name }) => name));
    return failure ?? undefined;
  }

  /** What was written after a `forget` holds a user's document, and nobody else would delete it. */
  async #sweepIfForgotten(): Promise<void> {
    const { ledger } = this.#ground;
    const { tombstone } = await ledger.readRoot();
    if (tombstone) await sweep(ledger, tombstone);
  }

  /**
   * Leaves out the letters that have a request, or one partition could fail before another had made room. An old count
   * serves only if it leaves room.
   */
  async #countElsewhere(room: number): Promise<number> {
    const { ledger, root, index } = this.#ground;
    if (root.partitions === 1) return 0;
    const { count: last, at } = this.#elsewhere;
    if (last <= room && performance.now() - at < RECOUNT_MS) return last;
    const requested = (await this.#records.readRequests()).flatMap(({ letters }) => letters);
    const leaving = new Set(requested.filter((id) => !this.catalogue.get(id))).size;
    const counts = await ledger.eachPartition(root, async (other) =>
      other === index ? 0 : shelfOf(root, other, (await ledger.readCheckpoint(other))?.value).count,
    );
    this.#elsewhere = {
      count: Math.max(0, counts.reduce((sum, count) => sum + count) - leaving),
      at: performance.now(),
    };
    return this.#elsewhere.count;
  }

  #fullError(max: number): TailraceError {
    return new TailraceError(
      'DEAD_LETTERS_FULL',
      `${quote(this.#ground.root.id)} has ${max} dead letters, and no room for the next. Nothing has been skipped. Ask for ` +
        'admin(id).deadLetters.retry() or discard() (in a shell, `tailrace dead-letters`), or raise deadLetters.max, ' +
        'and subscribe again.',
    );
  }

  #idOf(change: Change): string {
    return letterIdOf(change, this.#epoch, change.type === 'snapshot' ? this.#documentKeyOf(change) : '');
  }

  #documentKeyOf(change: Change): Uint8Array | string {
    try {
      return this.#codec.bson(change).documentKey;
    } catch (error) {
      // A feed in memory has no BSON.
      if (!isTailraceError(error, 'UNSUPPORTED_SOURCE')) throw error;
      return inspect(change.documentKey, { depth: null, maxArrayLength: null, maxStringLength: null });
    }
  }

  get #codec(): Codec {
    return requireCapability(this.#ground.source, Codec, 'A dead letter');
  }
}
