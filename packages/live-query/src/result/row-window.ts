import type { Document, Found } from '@tailrace/core';
import { deepFreeze } from '@tailrace/core/internal';
import type { Plan } from '../options.js';
import type { Extent } from './extent.js';
import { isSame, isAmbiguousKey, nameOf, rowKey, type Row } from './row.js';
import { matchesAround, type Baseline, type Effect, type Previous, type Write } from './write.js';

export interface RowWindowOptions extends Extent, Baseline {
  readonly plan: Plan;
}

/**
 * Consecutive rows of a query's result, in order, with no match missing between them. The matches before them are only
 * counted. A match that sorts beyond either end is left out unless no match lies there, since unknown ones may lie between.
 */
export class RowWindow {
  readonly #rows: Row[] = [];
  /** The number of matches before the rows. If there are no rows, there may be fewer. */
  #offset: number;
  /** Whether no match comes after the rows. */
  #reachesEnd: boolean;
  readonly #options: RowWindowOptions;
  readonly #byKey = new Map<string, Row>();
  #onMember: ((key: string, isMember: boolean) => void) | undefined;

  /** `documents` is the server's answer for the extent. Unchanged rows of `previous` are reused. */
  constructor(options: RowWindowOptions, { documents, bson }: Found, previous: RowWindow | undefined) {
    this.#options = options;
    this.#offset = options.offset;
    this.#reachesEnd = documents.length < options.capacity;
    const name = nameOf(options.plan.namespace);
    let repeats = 0;
    for (const [at, document] of documents.entries()) {
      let key = rowKey(name, document._id, () => bson?.[at]);
      if (this.#byKey.has(key)) {
        // The server can return a document twice if it moves in an index during the query. Its change event follows.
        if (!isAmbiguousKey(key, document._id)) continue;
        key += `#${++repeats}`;
      }
      const row = this.#rowOf(key, document, previous && previous.#byKey.get(key));
      this.#byKey.set(key, row);
      this.#rows.push(row);
    }
  }

  get baseline(): Baseline {
    return this.#options;
  }

  /**
   * Calls `onMember` for each current row, and then for each row that is added or removed. The returned function stops
   * that, and reports every row as removed.
   */
  watchMembers(onMember: (key: string, isMember: boolean) => void): () => void {
    this.#onMember = onMember;
    for (const key of this.#byKey.keys()) onMember(key, true);
    return () => {
      this.#onMember = undefined;
      for (const key of this.#byKey.keys()) onMember(key, false);
    };
  }

  /** The rows from `skip` up to `limit`. Unless it `isWhole`, the page has moved beyond the rows that are known. */
  page(): { readonly rows: readonly Row[]; readonly isWhole: boolean } {
    const { skip, limit = Infinity } = this.#options.plan;
    const start = skip - this.#offset;
    const rows = start < 0 ? [] : this.#rows.slice(start, start + limit);
    return { rows, isWhole: start >= 0 && (this.#reachesEnd || rows.length === limit) };
  }

  apply(write: Write): Effect {
    const { version, previous } = write;
    if (version <= this.#options.version) return 'none';
    if (previous === undefined) return this.#put(write);
    if (previous === 'unknown') return 'unsure';
    return previous === 'same' ? this.#updateInPlace(write) : this.#move(write, previous);
  }

  /** If the document has moved since, this leaves it to the later write that says from where. */
  #updateInPlace(write: Write): Effect {
    const { key, document } = write;
    const { plan, collated } = this.#options;
    const old = this.#byKey.get(key);
    if (!old || !document) return 'none';
    const hasMoved = collated.matches(document) === false || !isSame(old.sortValue, plan.query.sortValue(document));
    return hasMoved ? 'none' : this.#put(write);
  }

  #move(write: Write, previous: Previous): Effect {
    const { plan, collated } = this.#options;
    const matches = matchesAround(write, previous, this.#options);
    const isRow = this.#byKey.has(write.key);
    if (!matches || (isRow && !matches.before)) return 'unsure';
    if (!matches.before || isRow || this.#offset === 0) return this.#put(write);

    const [first] = this.#rows;
    const sortValue = plan.query.sortValue(previous.document!);
    const order = first ? collated.compare(sortValue, first.sortValue) : -1;
    if (!order) return 'unsure';
    if (order > 0) return this.#put(write);
    this.#offset--;
    return this.#put(write) === 'unsure' ? 'unsure' : 'changed';
  }

  #put({ key, document, ambiguous }: Write): Effect {
    const old = this.#byKey.get(key);
    const matches = document !== undefined && this.#options.collated.matches(document);
    if (matches === undefined || (ambiguous && (old || matches))) return 'unsure';
    if (!matches) return old ? this.#remove(old) : 'none';

    const row = this.#rowOf(key, document!, old);
    // Two values can decode alike and still sort differently, as dates outside JavaScript's range do. `compare` cannot
    // order such a value even against itself.
    if (old && this.#options.collated.compare(row.sortValue, row.sortValue) === undefined) return 'unsure';
    if (row === old) return 'none';
    if (old && isSame(old.sortValue, row.sortValue)) {
      this.#rows[this.#rows.indexOf(old)] = row;
      this.#byKey.set(key, row);
      return 'changed';
    }
    const place = this.#placeOf(row);
    if (place === undefined) return 'unsure';
    if (place === 0 && this.#offset > 0) {
      this.#offset++;
      return old ? this.#remove(old) : 'changed';
    }
    if (place === this.#rows.length && !this.#reachesEnd) return old ? this.#remove(old) : 'none';

    this.#rows.splice(place, 0, row);
    if (old) this.#rows.splice(this.#rows.indexOf(old), 1);
    else this.#onMember?.(key, true);
    this.#byKey.set(key, row);
    if (this.#rows.length > this.#options.capacity) {
      this.#remove(this.#rows.at(-1)!);
      this.#reachesEnd = false;
    }
    return 'changed';
  }

  #rowOf(key: string, whole: Document, old: Row | undefined): Row {
    const { namespace, query } = this.#options.plan;
    const [document, sortValue] = [query.project(whole), query.sortValue(whole)];
    if (old && isSame(old.document, document) && isSame(old.sortValue, sortValue)) return old;
    return { key, namespace, id: deepFreeze(whole._id), document: deepFreeze(document), sortValue };
  }

  #placeOf({ sortValue }: Row): number | undefined {
    let [low, high] = [0, this.#rows.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const order = this.#options.collated.compare(sortValue, this.#rows[middle]!.sortValue);
      if (order === undefined) return undefined;
      if (order > 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #remove(row: Row): 'changed' {
    this.#rows.splice(this.#rows.lastIndexOf(row), 1);
    this.#byKey.delete(row.key);
    this.#onMember?.(row.key, false);
    return 'changed';
  }
}
