import { invalidEvent, type Added, type Changed, type ResultEvent } from './events.js';
import { KeyedList } from './keyed-list.js';
import { FIRST_SNAPSHOT, type Row, type Snapshot } from './snapshot.js';
import { deepFreeze, isSameValue, type Fields } from './values.js';

type AnyRow = Row<Fields>;

/** The client's copy of a query's result. It outlives connections, so that unchanged rows keep their identity. */
export class Result {
  #rows = new KeyedList<AnyRow>();
  #total: number | undefined;
  #ready = false;
  #ordered = false;
  #lastRead: readonly AnyRow[] = FIRST_SNAPSHOT.rows;
  /** For each key that an event has touched since the last `read`, the row that it had then, if it had one. */
  #replaced = new Map<string, AnyRow | undefined>();

  /** Throws `INVALID_EVENT` if the event does not fit the result. Only `reset` may follow that. */
  apply(event: ResultEvent): void {
    switch (event.type) {
      case 'reset':
        return this.#reset();
      case 'added':
        return this.#add(event);
      case 'changed':
        return this.#change(event);
      case 'removed':
        this.#existing(event.key);
        this.#touch(event.key);
        return this.#rows.delete(event.key);
      case 'total':
        this.#total = event.total;
        return;
      case 'ready':
        this.#ready = true;
        if (!this.#ordered) this.#restoreOrder();
    }
  }

  /** Returns `undefined` between `reset` and `ready`, when the result is not whole. */
  read(): Pick<Snapshot<Fields>, 'rows' | 'total'> | undefined {
    if (!this.#ready) return undefined;
    const [before, now] = [this.#lastRead, this.#rows.toArray()];
    if (now.length !== before.length || now.some((row, at) => row !== before[at])) this.#lastRead = Object.freeze(now);
    this.#replaced.clear();
    return { rows: this.#lastRead, total: this.#total };
  }

  #reset(): void {
    this.#replaced = new Map(this.#lastRead.map((row) => [row.key, row]));
    this.#rows = new KeyedList();
    this.#total = undefined;
    this.#ready = this.#ordered = false;
  }

  #add({ key, database, collection, id, document, after }: Added): void {
    if (this.#rows.get(key)) throw invalidEvent('An event adds a row that the result has already.');
    this.#ordered ||= after !== undefined;
    this.#put({ key, ...(database !== undefined && { database }), collection, id, document }, after);
  }

  #change({ key, fields, cleared, after }: Changed): void {
    const row = this.#existing(key);
    // Unlike an assignment, a spread copies a field named `__proto__` as a field.
    const document = { ...row.document, ...fields };
    for (const name of cleared) delete document[name];
    this.#put({ ...row, document }, after);
  }

  #put(row: AnyRow, after: string | null | undefined): void {
    if (after === row.key) throw invalidEvent('An event puts a row after itself.');
    if (typeof after === 'string') this.#existing(after);
    const old = this.#touch(row.key);
    this.#rows.set(row.key, old && isSameValue(old.document, row.document) ? old : deepFreeze(row));
    if (after !== undefined) this.#rows.move(row.key, after);
  }

  /** Call it before changing a key's row. Returns the row that the key had at the last `read`. */
  #touch(key: string): AnyRow | undefined {
    if (!this.#replaced.has(key)) this.#replaced.set(key, this.#rows.get(key));
    return this.#replaced.get(key);
  }

  #existing(key: string): AnyRow {
    const row = this.#rows.get(key);
    if (!row) throw invalidEvent('An event names a row that the result does not have.');
    return row;
  }

  /** A merged query sends its rows in any order. Those that were on show keep theirs, and new ones follow them. */
  #restoreOrder(): void {
    let after: string | null = null;
    for (const { key } of this.#lastRead) {
      if (!this.#rows.get(key)) continue;
      this.#rows.move(key, after);
      after = key;
    }
  }
}
