import { orderKeyOf, type LetterEntry } from './formats.js';
import { PAGE_SIZE, pagesOf, type NamedPage } from './letter-records.js';

/** A change to a partition's list of dead letters. */
export interface PageEdit {
  readonly add?: readonly LetterEntry[];
  readonly remove?: ReadonlySet<string>;
  /** New fields for some entries, by id. */
  readonly amend?: ReadonlyMap<string, Partial<LetterEntry>>;
}

/** Returns the pages after an edit. A page that the edit does not touch is returned as the same object. */
export function applyEdit(pages: readonly NamedPage[], { add = [], remove, amend }: PageEdit): NamedPage[] {
  const touches = ({ id }: LetterEntry) => amend?.has(id) || remove?.has(id);
  const result: NamedPage[] = [];
  /**
   * Merges the entries into the previous page if that has room for `needed` more, so that removals do not leave many small pages.
   */
  const append = (entries: readonly LetterEntry[], needed: number) => {
    const last = result.at(-1);
    const joins = last !== undefined && last.entries.length + needed <= PAGE_SIZE;
    if (entries.length > 0) result.push(...pagesOf(joins ? [...result.pop()!.entries, ...entries] : entries));
  };
  for (const page of pages) {
    if ((remove || amend) && page.entries.some(touches)) {
      const kept = page.entries.filter(({ id }) => !remove?.has(id));
      append(
        kept.map((entry) => ({ ...entry, ...amend?.get(entry.id) })),
        kept.length,
      );
    } else {
      result.push(page);
    }
  }
  append(add, 1);
  return result;
}

/** An in-memory index of a partition's letters by key and by id, so that delivery needs no store call. */
export class LetterIndex {
  readonly #byKey = new Map<string, LetterEntry[]>();
  readonly #byId = new Map<string, LetterEntry>();

  get size(): number {
    return this.#byId.size;
  }

  get(id: string): LetterEntry | undefined {
    return this.#byId.get(id);
  }

  all(): LetterEntry[] {
    return [...this.#byId.values()];
  }

  of(key: string): readonly LetterEntry[] | undefined {
    return this.#byKey.get(key);
  }

  /**
   * The keys whose first letter has never failed. It was parked behind a letter that is now gone, so it can be
   * delivered.
   */
  unblocked(): string[] {
    return [...this.#byKey].filter(([, entries]) => !entries[0]!.failed).map(([key]) => key);
  }

  apply({ add = [], remove = new Set(), amend = new Map() }: PageEdit): void {
    const touched = [...remove, ...amend.keys()].flatMap((id) => this.#byId.get(id) ?? []);
    const entries = [...new Set(touched.map(orderKeyOf))].flatMap((key) => {
      const before = this.#byKey.get(key)!;
      this.#byKey.delete(key);
      return before.filter(({ id }) => !remove.has(id)).map((entry) => ({ ...entry, ...amend.get(entry.id) }));
    });
    for (const id of remove) this.#byId.delete(id);
    for (const entry of [...entries, ...add]) this.#insert(entry);
  }

  /**
   * Keeps a key's letters sorted by age. That is the order of parking, except among letters that were parked under
   * different shard keys.
   */
  #insert(entry: LetterEntry): void {
    const key = orderKeyOf(entry);
    const entries = this.#byKey.get(key) ?? [];
    entries.splice(entries.findLastIndex((other) => !isOlder(entry, other)) + 1, 0, entry);
    this.#byKey.set(key, entries);
    this.#byId.set(entry.id, entry);
  }
}

function isOlder(entry: LetterEntry, than: LetterEntry): boolean {
  return entry.epoch === than.epoch ? entry.version < than.version : entry.epoch < than.epoch;
}
