import type { Tag } from './formats.js';
import { PAGE_SIZE, pagesOf, type NamedPage } from './letter-records.js';

/** What is to be done to a partition's pages. */
export interface Edit {
  readonly add?: readonly Tag[];
  readonly remove?: ReadonlySet<string>;
  readonly fail?: string;
}

/** The pages after an edit. One that it leaves alone is the same object. */
export function edited(pages: readonly NamedPage[], { add = [], remove, fail }: Edit): NamedPage[] {
  const touches = ({ id }: Tag) => id === fail || remove?.has(id);
  const result: NamedPage[] = [];
  /** Joins neighbours that fit in one page, so that removals leave no trail of small ones. */
  const append = (tags: readonly Tag[], room: number) => {
    const last = result.at(-1);
    const joins = last !== undefined && last.tags.length + room <= PAGE_SIZE;
    if (tags.length > 0) result.push(...pagesOf(joins ? [...result.pop()!.tags, ...tags] : tags));
  };
  for (const page of pages) {
    if ((remove || fail) && page.tags.some(touches)) {
      const kept = page.tags.filter(({ id }) => !remove?.has(id));
      append(
        kept.map((tag) => (tag.id === fail ? { ...tag, failed: true } : tag)),
        kept.length,
      );
    } else {
      result.push(page);
    }
  }
  append(add, 1);
  return result;
}

/** A partition's letters by key and by id, for the delivery path. */
export class Catalogue {
  readonly #byKey = new Map<string, Tag[]>();
  readonly #byId = new Map<string, Tag>();

  get size(): number {
    return this.#byId.size;
  }

  get(id: string): Tag | undefined {
    return this.#byId.get(id);
  }

  of(key: string): readonly Tag[] | undefined {
    return this.#byKey.get(key);
  }

  /** The keys whose first letter has never failed, because the one that it waited behind is gone. */
  unblocked(): string[] {
    return [...this.#byKey].filter(([, tags]) => !tags[0]!.failed).map(([key]) => key);
  }

  apply({ add = [], remove = new Set(), fail }: Edit): void {
    for (const tag of add) {
      this.#byId.set(tag.id, tag);
      if (!this.#byKey.get(tag.key)?.push(tag)) this.#byKey.set(tag.key, [tag]);
    }
    const keys = new Set([...remove, fail].flatMap((id) => this.#byId.get(id ?? '')?.key ?? []));
    for (const id of remove) this.#byId.delete(id);
    for (const key of keys) {
      const kept = this.#byKey.get(key)!.filter(({ id }) => !remove.has(id));
      if (kept.length === 0) this.#byKey.delete(key);
      else
        this.#byKey.set(
          key,
          kept.map((tag) => (tag.id === fail ? { ...tag, failed: true } : tag)),
        );
    }
  }
}
