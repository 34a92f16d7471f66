/** A binary min-heap, by `order`. */
export class Heap<T extends { readonly order: number }> {
  readonly #items: T[] = [];

  get size(): number {
    return this.#items.length;
  }

  get first(): T | undefined {
    return this.#items[0];
  }

  push(item: T): void {
    const items = this.#items;
    let at = items.length;
    for (let parent; at > 0 && items[(parent = (at - 1) >> 1)]!.order > item.order; at = parent)
      items[at] = items[parent]!;
    items[at] = item;
  }

  dropFirst(): void {
    const items = this.#items;
    const last = items.pop();
    if (last === undefined || items.length === 0) return;
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1]!.order < items[child]!.order) child++;
      if (items[child]!.order > last.order) break;
      items[at] = items[child]!;
    }
    items[at] = last;
  }
}
