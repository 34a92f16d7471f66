// The dead letters of a partition that this process owns.
//
// A letter counts only once the checkpoint leads to it: checkpoint ──▶ pages ──▶ letters. So each edit first writes the
// new records, then the checkpoint, which is fenced, and only then removes the old records. After a crash, an edit has
// either happened completely or not at all.

import { inspect } from 'node:util';
import { Codec, isTailraceError, requireCapability } from '@tailrace/core';
import type { Capable, Change, HandlerFailure, Parked, ParkOptions, StoredError, TailraceError } from '@tailrace/core';
import { batchAccount, errorFields, mapInBatches, Mutex, type Stored } from '@tailrace/core/internal';
import { CONFLICT, type CheckpointFields, type CheckpointWriter } from '../checkpoint-writer.js';
import { deleteLeftovers } from '../forget.js';
import { resetGenerationOf, type Root } from '../formats.js';
import type { SubscriptionRecords } from '../subscription-records.js';
import { EarlierLetters } from './earlier-letters.js';
import { letterIdOf, needsRegrouping, orderKeyOf, versionOf, type Letter, type LetterEntry } from './formats.js';
import { applyEdit, LetterIndex, type PageEdit } from './letter-index.js';
import { LetterLimit } from './letter-limit.js';
import { LetterRecords, pageListFor, type NamedPage } from './letter-records.js';
import { PendingLetters } from './pending-letters.js';

/** What became of a letter that was delivered or discarded. Without a `failure`, it is removed. */
interface Outcome {
  readonly letter: Parked;
  readonly failure?: { readonly error: StoredError; readonly attempts: number; readonly retries: readonly string[] };
}

type Write = (fields: CheckpointFields) => Promise<{ error: unknown } | undefined | void>;

export interface LetterDependencies {
  readonly records: SubscriptionRecords;
  readonly writer: CheckpointWriter;
  readonly source: Capable;
  readonly root: Root;
  readonly index: number;
}

export class PartitionLetters {
  /** The letters that are stored. Those that are still being parked are in `#pending`. */
  readonly letterIndex = new LetterIndex();
  readonly #dependencies: LetterDependencies;
  readonly #letterRecords: LetterRecords;
  readonly #resetGeneration: number;
  readonly #mutex = new Mutex();
  readonly #pending = new PendingLetters();
  readonly #limit: LetterLimit;
  readonly #earlier: EarlierLetters;
  /** The records of the letters that the model has read, so that keeping or removing one need not read it again. */
  readonly #recordOf = new WeakMap<Parked, Stored<Letter>>();
  #discarding: ReadonlySet<string> = new Set();
  #settling: { readonly outcomes: Outcome[]; readonly stored: Promise<unknown> } | undefined;
  #pages: readonly NamedPage[];
  #isStoring = false;
  /**
   * Set once a letter has been refused. All later ones are refused too, so that none is stored ahead of an earlier
   * change of its key.
   */
  #full: TailraceError | undefined;

  constructor(dependencies: LetterDependencies, pages: readonly NamedPage[]) {
    this.#dependencies = dependencies;
    this.#letterRecords = new LetterRecords(dependencies.records);
    this.#resetGeneration = resetGenerationOf(dependencies.root);
    this.#limit = new LetterLimit(dependencies, this.letterIndex);
    this.#pages = pages;
    this.letterIndex.apply({ add: pages.flatMap(({ entries }) => entries) });
    this.#earlier = new EarlierLetters(this.letterIndex, this.#resetGeneration);
  }

  holds(key: string): boolean {
    return this.letterIndex.of(key) !== undefined || this.#pending.holds(key);
  }

  /** The version of the newest letter that an earlier run has parked since the last reset. */
  get parkedThrough(): string | undefined {
    return this.#earlier.newest;
  }

  isReplay(key: string, change: Change): boolean {
    if (this.letterIndex.of(key)?.at(-1)?.epoch !== this.#resetGeneration) return false;
    return this.#earlier.hasPassed(key, change) || this.letterIndex.get(this.#idOf(change)) !== undefined;
  }

  /** Resolves when the letter is stored, or with `DEAD_LETTERS_FULL` if there is no room for it. */
  async park(
    key: string,
    change: Change,
    failure: HandlerFailure | undefined,
    options: ParkOptions,
  ): Promise<TailraceError | undefined> {
    const codec = this.#codec;
    // The handler may have altered the change before it failed, so get the original back through the codec.
    const original = failure ? codec.decode(codec.encode(change), { lossy: true }) : change;
    const entry: LetterEntry = {
      id: this.#idOf(original),
      key: options.storedKey ?? key,
      orderKey: key,
      version: versionOf(original),
      epoch: this.#resetGeneration,
      ...(failure && { failed: true }),
    };
    const letter = {
      ...(failure && { error: errorFields(failure.error) }),
      attempts: failure?.attempts ?? 0,
      parkedAt: Date.now(),
    };
    const stored = this.#pending.add({ entry, change, bytes: codec.size(change), letter, options });
    if (!this.#isStoring) void this.#storePending();
    return stored;
  }

  /** See `Parking.read`. */
  async read(keys: readonly string[], limits: { each: number; bytes: number }): Promise<Map<string, Parked[]>> {
    const entriesOf = (key: string) =>
      this.letterIndex
        .of(key)
        ?.filter(({ id }) => !this.#discarding.has(id))
        .slice(0, limits.each) ?? [];
    const found = new Map<string, Parked[]>(keys.filter((key) => entriesOf(key).length === 0).map((key) => [key, []]));
    let bytes = 0;
    for await (const [entry, stored] of this.#letterRecords.readLetters(keys.flatMap(entriesOf))) {
      const record = stored ?? (await this.#missing(entry));
      const letter = { id: entry.id, change: record.value.change };
      this.#recordOf.set(letter, record);
      if (!found.get(orderKeyOf(entry))?.push(letter)) found.set(orderKeyOf(entry), [letter]);
      if ((bytes += letter.change.length) >= limits.bytes) break;
    }
    return found;
  }

  /** See `Parking.regroup`. If `signal` is aborted, it stores nothing and leaves the work to the next run. */
  async regroup(keyOf: (change: Change) => string, signal: AbortSignal): Promise<void> {
    const amend = new Map<string, Partial<LetterEntry>>();
    for await (const [entry, stored] of this.#letterRecords.readLetters(
      this.letterIndex.all().filter(needsRegrouping),
    )) {
      if (signal.aborted) return;
      const change = this.#codec.decode((stored ?? (await this.#missing(entry))).value.change, { lossy: true });
      amend.set(entry.id, { orderKey: keyOf(change), regrouped: true });
    }
    if (amend.size > 0) await this.#mutex.run(() => this.#edit({ amend }, this.#write));
  }

  /** `retries` holds the names of the retry requests that caused this delivery. */
  async keep(letter: Parked, failure: HandlerFailure, retries: readonly string[]): Promise<void> {
    await this.#settle({
      letter,
      failure: { error: errorFields(failure.error), attempts: failure.attempts, retries },
    });
  }

  async remove(letter: Parked): Promise<void> {
    if (this.letterIndex.get(letter.id)) await this.#settle({ letter });
  }

  async discard(ids: ReadonlySet<string>): Promise<void> {
    this.#discarding = ids;
    await this.#mutex.run(() =>
      this.#storeOutcomes(
        Array.from(ids, (id) => ({ letter: { id, change: '' } })),
        this.#write,
      ),
    );
    this.#discarding = new Set();
  }

  /**
   * Removes letters in the handler's transaction, which `write` runs. Returns the transaction's error if it did not
   * commit.
   */
  removeIn(first: Parked, write: Write): Promise<{ error: unknown } | undefined> {
    const outcomes = [first, ...(first.others ?? [])].map((letter) => ({ letter }));
    return this.#mutex.run(() => this.#storeOutcomes(outcomes, write));
  }

  /** Stores an outcome. Outcomes that arrive during one write are stored together in the next. */
  #settle(outcome: Outcome): Promise<unknown> {
    this.#settling ??= {
      outcomes: [],
      stored: this.#mutex.run(() => {
        const { outcomes } = this.#settling!;
        this.#settling = undefined;
        return this.#storeOutcomes(outcomes, this.#write);
      }),
    };
    this.#settling.outcomes.push(outcome);
    return this.#settling.stored;
  }

  async #storeOutcomes(outcomes: readonly Outcome[], write: Write): Promise<{ error: unknown } | undefined> {
    const own = outcomes.filter(({ letter }) => this.letterIndex.get(letter.id));
    if (own.length === 0) return undefined;
    const removed = own.filter(({ failure }) => !failure).map(({ letter }) => letter);
    const kept = own.flatMap(({ letter, failure }) => (failure ? { letter, ...failure } : []));
    // Read the revisions now, while this process is still the owner. A later owner may park the same change again, and
    // its record must not be removed.
    const unread = removed.filter((letter) => !this.#recordOf.has(letter)).map(({ id }) => id);
    const revisions = [
      ...removed.flatMap((letter) => this.#recordOf.get(letter) ?? []),
      ...(await this.#letterRecords.revisionsOfLetters(unread)),
    ];
    const edit: PageEdit = {
      remove: new Set(removed.map(({ id }) => id)),
      amend: new Map(kept.map(({ letter, retries }) => [letter.id, { failed: true, answered: retries }])),
    };
    const failure = await this.#edit(edit, write);
    if (failure) return failure;
    await this.#letterRecords.removeAll(revisions);
    await mapInBatches(kept, async ({ letter, error, attempts }) => {
      const stored = this.#recordOf.get(letter) ?? (await this.#letterRecords.readLetter(letter.id));
      if (!stored) return;
      const value = { ...stored.value, error, attempts: stored.value.attempts + attempts };
      await this.#letterRecords.writeLetter(letter.id, value, stored);
    });
    return undefined;
  }

  /** Stores the pending letters. Those that arrive during one write are stored together in the next. */
  async #storePending(): Promise<void> {
    this.#isStoring = true;
    try {
      // Wait for room outside the mutex, since removing letters to make room needs the mutex too.
      while (this.#pending.size > 0) await (await this.#mutex.run(() => this.#storeGroup()))?.room;
    } catch (error) {
      this.#pending.failAll(error);
    }
    this.#isStoring = false;
  }

  async #storeGroup(): Promise<{ room: Promise<void> } | undefined> {
    const { max, makesRoom } = this.#pending.first!.options;
    const left = this.#full ? 0 : await this.#limit.left(max, this.#pending.size);
    if (left <= 0) {
      const room = this.#full ? undefined : makesRoom?.();
      if (room) return { room };
      this.#pending.refuseAll((this.#full ??= this.#limit.fullError(max)));
      return undefined;
    }

    // This counts the letters' text. The changes themselves are in the model's window.
    using account = batchAccount(this.#dependencies.source);
    const group = this.#pending.group(left, account.limit);
    for (const { bytes } of group) account.add(bytes);
    const fresh = [...new Map(group.map((each) => [each.entry.id, each])).values()].filter(
      ({ entry }) => !this.letterIndex.get(entry.id),
    );
    if (fresh.length > 0) {
      await mapInBatches(fresh, ({ entry, change, letter }) =>
        this.#letterRecords.writeLetter(entry.id, { change: this.#codec.encode(change), ...letter }),
      );
      const { position } = fresh.at(-1)!.options;
      await this.#edit({ add: fresh.map(({ entry }) => entry) }, (fields) => this.#write({ ...fields, position }));
    }
    this.#pending.stored(group.length);
    return undefined;
  }

  readonly #write: Write = (fields) => this.#dependencies.writer.write(fields);

  /**
   * Throws for a missing letter. It first writes the checkpoint, which fails with `CONFLICT` if the real cause is that
   * a later owner removed the letter.
   */
  async #missing({ id }: LetterEntry): Promise<never> {
    await this.#write({});
    throw this.#letterRecords.missingLetter(id);
  }

  async #edit(edit: PageEdit, write: Write): Promise<{ error: unknown } | undefined> {
    const [before, after] = [this.#pages, applyEdit(this.#pages, edit)];
    const fresh = after.filter((page) => !before.includes(page));
    await this.#letterRecords.writePages(fresh);
    const parked = { ...pageListFor(after), divided: this.#dependencies.root.divided ?? 0 };
    const failure = await write({ parked }).catch(async (error: unknown) => {
      if (error === CONFLICT) await this.#deleteLeftoversIfForgotten();
      throw error;
    });
    if (!failure) {
      this.#pages = after;
      this.letterIndex.apply(edit);
    }
    const unused = failure ? fresh : before.filter((page) => !after.includes(page));
    await this.#letterRecords.removePages(unused.map(({ name }) => name));
    return failure ?? undefined;
  }

  /** A letter that was written after a `forget` holds a user's document, and nobody else would delete it. */
  async #deleteLeftoversIfForgotten(): Promise<void> {
    const { records } = this.#dependencies;
    const { tombstone } = await records.readRoot();
    if (tombstone) await deleteLeftovers(records, tombstone);
  }

  #idOf(change: Change): string {
    const documentKey = change.type === 'snapshot' ? this.#documentKeyOf(change) : '';
    return letterIdOf(change, this.#resetGeneration, documentKey, this.#dependencies.records.positions.scope);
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
    return requireCapability(this.#dependencies.source, Codec, 'A dead letter');
  }
}
