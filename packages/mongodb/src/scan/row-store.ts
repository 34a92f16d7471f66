/**
 * The rows of one reply while they wait to be delivered, in a buffer that is used again for the next reply.
 *
 * Kept as they arrive, they would outlive V8's young generation, and the dead replies would then pile up until the next
 * full collection.
 */
export class RowStore {
  #bytes = Buffer.alloc(0);
  #ends = new Uint32Array(0);
  #length = 0;

  get length(): number {
    return this.#length;
  }

  fill(rows: readonly Buffer[]): this {
    const size = rows.reduce((sum, row) => sum + row.length, 0);
    if (size > this.#bytes.length) this.#bytes = Buffer.allocUnsafeSlow(Math.ceil(size * 1.25));
    if (rows.length > this.#ends.length) this.#ends = new Uint32Array(Math.ceil(rows.length * 1.25));
    let end = 0;
    for (let index = 0; index < rows.length; index++) {
      this.#bytes.set(rows[index]!, end);
      this.#ends[index] = end += rows[index]!.length;
    }
    this.#length = rows.length;
    return this;
  }

  /** A view, which is good only until the next `fill`. */
  at(index: number): Buffer {
    return this.#bytes.subarray(this.#startOf(index), this.#ends[index]);
  }

  /** Rows that the caller may keep. */
  copy(first: number, count: number): Buffer[] {
    const last = Math.min(first + count, this.#length);
    const base = this.#startOf(first);
    const bytes = Buffer.from(this.#bytes.subarray(base, this.#startOf(last)));
    const rows = [];
    for (let index = first; index < last; index++) {
      rows.push(bytes.subarray(this.#startOf(index) - base, this.#ends[index]! - base));
    }
    return rows;
  }

  #startOf(index: number): number {
    return index === 0 ? 0 : this.#ends[index - 1]!;
  }
}
