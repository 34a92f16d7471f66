import { orderKeyOf, type Tag } from './formats.js';
import { PAGE_SIZE, pagesOf, type NamedPage } from './letter-records.js';

/** A change to a partition's list of dead letters. */
export interface Edit {
  readonly add?: readonly Tag[];
  readonly remove?: ReadonlySet<string>;
  /** New fields for some entries, by id. */
  readonly amend?: ReadonlyMap<string, Partial<Tag>>;
}

/** Returns the pages after an edit. A page that the edit does not touch is returned as the same object. */
export function edited(pages: readonly NamedPage[], { add = [], remove, amend }: Edit): NamedPage[] {
  const touches = ({ id }: Tag) => amend?.has(id) || remove?.has(id);
  const result: NamedPage[] = [];
  /**
   * Merges the entries into the previous page if it has `room` left, so that removals do not leave many small pages.
   */
  const append = (tags: readonly Tag[], room: number) => {
    const last = result.at(-1);
    const joins = last !== undefined && last.tags.length + room <= PAGE_SIZE;
    if (tags.length > 0) result.push(...pagesOf(joins ? [...result.pop()!.tags, ...tags] : tags));
  };
  for (const page of pages) {
    if ((remove || amend) && page.tags.some(touches)) {
      const kept = page.tags.filter(({ id }) => !remove?.has(id));
      append(
        kept.map((tag) => ({ ...tag, ...amend?.get(tag.id) })),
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
  readonly #byKey = new Map<string, Tag[]>();
  readonly #byId = new Map<string, Tag>();

  get size(): number {
    return this.#byId.size;
  }

  get(id: string): Tag | undefined {
    return this.#byId.get(id);
  }

  all(): Tag[] {
    return [...this.#byId.values()];
  }

  of(key: string): readonly Tag[] | undefined {
    return this.#byKey.get(key);
  }

  /**
   * The keys whose first letter has never failed. It was parked behind a letter that is now gone, so it can be
   * delivered.
   */
  unblocked(): string[] {
    return [...this.#byKey].filter(([, tags]) => !tags[0]!.failed).map(([key]) => key);
  }

  apply({ add = [], remove = new Set(), amend = new Map() }: Edit): void {
    const touched = [...remove, ...amend.keys()].flatMap((id) => this.#byId.get(id) ?? []);
    const tags = [...new Set(touched.map(orderKeyOf))].flatMap((key) => {
      const before = this.#byKey.get(key)!;
      this.#byKey.delete(key);
      return before.filter(({ id }) => !remove.has(id)).map((tag) => ({ ...tag, ...amend.get(tag.id) }));
    });
    for (const id of remove) this.#byId.delete(id);
    for (const tag of [...tags, ...add]) this.#insert(tag);
  }

  /**
   * Keeps a key's letters sorted by age. That is the order of parking, except among letters that were parked under
   * different shard keys.
   */
  #insert(tag: Tag): void {
    const key = orderKeyOf(tag);
    const tags = this.#byKey.get(key) ?? [];
    tags.splice(tags.findLastIndex((other) => !isOlder(tag, other)) + 1, 0, tag);
    this.#byKey.set(key, tags);
    this.#byId.set(tag.id, tag);
  }
}

function isOlder(tag: Tag, than: Tag): boolean {
  return tag.epoch === than.epoch ? tag.version < than.version : tag.epoch < than.epoch;
}
