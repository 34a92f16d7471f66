// The dead letters of a partition that this process owns.
//
// A letter counts once the checkpoint leads to it: checkpoint ──▶ pages ──▶ letters. So each edit writes what is new,
// then the checkpoint, which is fenced, and only then removes what is old. A crash leaves all of an edit or none.

import { inspect } from 'node:util';
import { Codec, isTailraceError, requireCapability } from '@tailrace/core';
import type { Capable, Change, HandlerFailure, Parked, ParkOptions, StoredError, TailraceError } from '@tailrace/core';
import { errorFields, mapInBatches, Mutex, type Stored } from '@tailrace/core/internal';
import { sweep } from '../forget.js';
import { epochOf, type Root } from '../formats.js';
import type { Ledger } from '../ledger.js';
import { CONFLICT, type Fields, type Pen } from '../pen.js';
import { Arrivals } from './arrivals.js';
import { Catalogue, edited, type Edit } from './catalogue.js';
import { letterIdOf, needsRegrouping, orderKeyOf, versionOf, type Letter, type Tag } from './formats.js';
import { LetterRecords, shelfFor, type NamedPage } from './letter-records.js';
import { Room } from './room.js';

/** What became of a letter that was delivered or discarded. Without a `failure`, it is removed. */
interface Outcome {
  readonly letter: Parked;
  readonly failure?: { readonly error: StoredError; readonly attempts: number; readonly answered: readonly string[] };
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
  readonly #turns = new Mutex();
  readonly #arrivals = new Arrivals();
  readonly #room: Room;
  /** The records of the letters that are in a model's hands, so that settling one need not read it again. */
  readonly #recordOf = new WeakMap<Parked, Stored<Letter>>();
  #discarding: ReadonlySet<string> = new Set();
  #settling: { readonly outcomes: Outcome[]; readonly stored: Promise<unknown> } | undefined;
  #pages: readonly NamedPage[];
  #isStoring = false;
  /** Once one is refused, a later change of its key must not be stored ahead of it. */
  #full: TailraceError | undefined;

  constructor(ground: Ground, pages: readonly NamedPage[]) {
    this.#ground = ground;
    this.#records = new LetterRecords(ground.ledger);
    this.#epoch = epochOf(ground.root);
    this.#room = new Room(ground, this.catalogue);
    this.#pages = pages;
    this.catalogue.apply({ add: pages.flatMap(({ tags }) => tags) });
  }

  holds(key: string): boolean {
    return this.catalogue.of(key) !== undefined || this.#arrivals.holds(key);
  }

  /**
   * A key's changes are dealt with in order, so one that is older than its last letter has been. An earlier release kept
   * that order only under one shard key, so its letters say nothing about other changes.
   */
  isReplay(key: string, change: Change): boolean {
    const last = this.catalogue.of(key)?.at(-1);
    if (last?.epoch !== this.#epoch) return false;
    const isInOrder = last.orderKey !== undefined && !last.regrouped;
    return (isInOrder && versionOf(change) < last.version) || this.catalogue.get(this.#idOf(change)) !== undefined;
  }

  /** Gives the error that says that there is no room, or else nothing. */
  async park(
    key: string,
    change: Change,
    setback: HandlerFailure | undefined,
    terms: ParkOptions,
  ): Promise<TailraceError | undefined> {
    const codec = this.#codec;
    // The handler that has failed may have altered its fields.
    const original = setback ? codec.decode(codec.encode(change), { lossy: true }) : change;
    const tag: Tag = {
      id: this.#idOf(original),
      key: terms.storedKey ?? key,
      orderKey: key,
      version: versionOf(original),
      epoch: this.#epoch,
      ...(setback && { failed: true }),
    };
    const letter = {
      ...(setback && { error: errorFields(setback.error) }),
      attempts: setback?.attempts ?? 0,
      parkedAt: Date.now(),
    };
    const stored = this.#arrivals.add({ tag, change, bytes: codec.size(change), letter, terms });
    if (!this.#isStoring) void this.#storeArrivals();
    return stored;
  }

  /** See `Parking.read`. */
  async read(keys: readonly string[], limits: { each: number; bytes: number }): Promise<Map<string, Parked[]>> {
    const tagsOf = (key: string) =>
      this.catalogue
        .of(key)
        ?.filter(({ id }) => !this.#discarding.has(id))
        .slice(0, limits.each) ?? [];
    const found = new Map<string, Parked[]>(keys.filter((key) => tagsOf(key).length === 0).map((key) => [key, []]));
    let bytes = 0;
    for await (const [tag, stored] of this.#records.readLetters(keys.flatMap(tagsOf))) {
      const record = stored ?? (await this.#missing(tag));
      const letter = { id: tag.id, change: record.value.change };
      this.#recordOf.set(letter, record);
      if (!found.get(orderKeyOf(tag))?.push(letter)) found.set(orderKeyOf(tag), [letter]);
      if ((bytes += letter.change.length) >= limits.bytes) break;
    }
    return found;
  }

  /** See `Parking.regroup`. What it has not reached when `signal` is aborted is left for the next run. */
  async regroup(keyOf: (change: Change) => string, signal: AbortSignal): Promise<void> {
    const amend = new Map<string, Partial<Tag>>();
    for await (const [tag, stored] of this.#records.readLetters(this.catalogue.all().filter(needsRegrouping))) {
      if (signal.aborted) return;
      const change = this.#codec.decode((stored ?? (await this.#missing(tag))).value.change, { lossy: true });
      amend.set(tag.id, { orderKey: keyOf(change), regrouped: true });
    }
    if (amend.size > 0) await this.#turns.run(() => this.#edit({ amend }, this.#write));
  }

  /** `answered` names the retries that asked for this delivery. */
  async keep(letter: Parked, setback: HandlerFailure, answered: readonly string[]): Promise<void> {
    await this.#settle({
      letter,
      failure: { error: errorFields(setback.error), attempts: setback.attempts, answered },
    });
  }

  async remove(letter: Parked): Promise<void> {
    if (this.catalogue.get(letter.id)) await this.#settle({ letter });
  }

  async discard(ids: ReadonlySet<string>): Promise<void> {
    this.#discarding = ids;
    await this.#turns.run(() =>
      this.#storeOutcomes(
        Array.from(ids, (id) => ({ letter: { id, change: '' } })),
        this.#write,
      ),
    );
    this.#discarding = new Set();
  }

  /** `write` gives the error of a transaction that did not commit, and so does this. */
  removeIn(first: Parked, write: Write): Promise<{ error: unknown } | undefined> {
    const outcomes = [first, ...(first.others ?? [])].map((letter) => ({ letter }));
    return this.#turns.run(() => this.#storeOutcomes(outcomes, write));
  }

  /** The outcomes that come during one write share the next. */
  #settle(outcome: Outcome): Promise<unknown> {
    this.#settling ??= {
      outcomes: [],
      stored: this.#turns.run(() => {
        const { outcomes } = this.#settling!;
        this.#settling = undefined;
        return this.#storeOutcomes(outcomes, this.#write);
      }),
    };
    this.#settling.outcomes.push(outcome);
    return this.#settling.stored;
  }

  async #storeOutcomes(outcomes: readonly Outcome[], write: Write): Promise<{ error: unknown } | undefined> {
    const own = outcomes.filter(({ letter }) => this.catalogue.get(letter.id));
    if (own.length === 0) return undefined;
    const removed = own.filter(({ failure }) => !failure).map(({ letter }) => letter);
    const kept = own.flatMap(({ letter, failure }) => (failure ? { letter, ...failure } : []));
    // Read while this is still the owner. A later one may park the same change again.
    const unread = removed.filter((letter) => !this.#recordOf.has(letter)).map(({ id }) => id);
    const revisions = [
      ...removed.flatMap((letter) => this.#recordOf.get(letter) ?? []),
      ...(await this.#records.revisionsOfLetters(unread)),
    ];
    const edit: Edit = {
      remove: new Set(removed.map(({ id }) => id)),
      amend: new Map(kept.map(({ letter, answered }) => [letter.id, { failed: true, answered }])),
    };
    const failure = await this.#edit(edit, write);
    if (failure) return failure;
    await this.#records.removeAll(revisions);
    await mapInBatches(kept, async ({ letter, error, attempts }) => {
      const stored = this.#recordOf.get(letter) ?? (await this.#records.readLetter(letter.id));
      if (!stored) return;
      const value = { ...stored.value, error, attempts: stored.value.attempts + attempts };
      await this.#records.writeLetter(letter.id, value, stored);
    });
    return undefined;
  }

  /** Those that come during one write share the next. */
  async #storeArrivals(): Promise<void> {
    this.#isStoring = true;
    try {
      // The wait for room is no part of the turn, since the letters that leave need turns too.
      while (this.#arrivals.size > 0) await (await this.#turns.run(() => this.#storeGroup()))?.room;
    } catch (error) {
      this.#arrivals.failAll(error);
    }
    this.#isStoring = false;
  }

  async #storeGroup(): Promise<{ room: Promise<void> } | undefined> {
    const { max, makesRoom } = this.#arrivals.first!.terms;
    const left = this.#full ? 0 : await this.#room.left(max, this.#arrivals.size);
    if (left <= 0) {
      const room = this.#full ? undefined : makesRoom?.();
      if (room) return { room };
      this.#arrivals.refuseAll((this.#full ??= this.#room.fullError(max)));
      return undefined;
    }

    const group = this.#arrivals.group(left);
    const fresh = [...new Map(group.map((each) => [each.tag.id, each])).values()].filter(
      ({ tag }) => !this.catalogue.get(tag.id),
    );
    if (fresh.length > 0) {
      await mapInBatches(fresh, ({ tag, change, letter }) =>
        this.#records.writeLetter(tag.id, { change: this.#codec.encode(change), ...letter }),
      );
      const { position } = fresh.at(-1)!.terms;
      await this.#edit({ add: fresh.map(({ tag }) => tag) }, (fields) => this.#write({ ...fields, position }));
    }
    this.#arrivals.stored(group.length);
    return undefined;
  }

  readonly #write: Write = (fields) => this.#ground.pen.write(fields);

  /** A later owner may have removed it, and then this one's write is refused. */
  async #missing({ id }: Tag): Promise<never> {
    await this.#write({});
    throw this.#records.missingLetter(id);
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
