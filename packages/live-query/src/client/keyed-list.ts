interface Link<T> {
  value: T;
  previous: Link<T>;
  next: Link<T>;
}

/** A doubly linked list with an index by key, so that finding, inserting or removing a value takes constant time. */
export class KeyedList<T> {
  readonly #links = new Map<string, Link<T>>();
  /** The list is circular. This link has no value, and comes before the first link and after the last. */
  readonly #sentinel = {} as Link<T>;

  constructor() {
    this.#sentinel.previous = this.#sentinel.next = this.#sentinel;
  }

  get(key: string): T | undefined {
    return this.#links.get(key)?.value;
  }

  /** A new key goes to the end. A known key keeps its place. */
  set(key: string, value: T): void {
    const link = this.#links.get(key);
    if (link) link.value = value;
    else this.#insert(key, value, this.#sentinel.previous);
  }

  /** Both keys must be in the list, and differ. `null` stands for the start. */
  move(key: string, after: string | null): void {
    const link = this.#links.get(key)!;
    unlink(link);
    this.#insert(key, link.value, after === null ? this.#sentinel : this.#links.get(after)!);
  }

  delete(key: string): void {
    const link = this.#links.get(key);
    if (link) unlink(link);
    this.#links.delete(key);
  }

  toArray(): T[] {
    const values: T[] = [];
    for (let link = this.#sentinel.next; link !== this.#sentinel; link = link.next) values.push(link.value);
    return values;
  }

  #insert(key: string, value: T, previous: Link<T>): void {
    const link = { value, previous, next: previous.next };
    link.next.previous = link;
    previous.next = link;
    this.#links.set(key, link);
  }
}

function unlink<T>({ previous, next }: Link<T>): void {
  previous.next = next;
  next.previous = previous;
}
