/**
 * Holds the documents of one server reply while they wait to be delivered, in memory that is used again for later replies.
 *
 * A reply that waited as it arrived would outlive V8's young generation, and the dead replies would then pile up until
 * the next full collection.
 */
export class DocumentBuffer {
  #bytes = Buffer.alloc(0);
  #ends = new Uint32Array(0);
  #length = 0;

  get length(): number {
    return this.#length;
  }

  fill(documents: readonly Buffer[]): this {
    const size = documents.reduce((sum, document) => sum + document.length, 0);
    if (size > this.#bytes.length) this.#bytes = Buffer.allocUnsafeSlow(Math.ceil(size * 1.25));
    if (documents.length > this.#ends.length) this.#ends = new Uint32Array(Math.ceil(documents.length * 1.25));
    let end = 0;
    for (let index = 0; index < documents.length; index++) {
      this.#bytes.set(documents[index]!, end);
      this.#ends[index] = end += documents[index]!.length;
    }
    this.#length = documents.length;
    return this;
  }

  /** A view of one document. The next `fill` overwrites it. */
  at(index: number): Buffer {
    return this.#bytes.subarray(this.#startOf(index), this.#ends[index]);
  }

  sizeOf(index: number): number {
    return this.#ends[index]! - this.#startOf(index);
  }

  /** Copies of the documents from `start` up to `end`, which the caller may keep. */
  slice(start: number, end: number): Buffer[] {
    const last = Math.min(end, this.#length);
    const base = this.#startOf(start);
    const bytes = Buffer.from(this.#bytes.subarray(base, this.#startOf(last)));
    const documents = [];
    for (let index = start; index < last; index++) {
      documents.push(bytes.subarray(this.#startOf(index) - base, this.#ends[index]! - base));
    }
    return documents;
  }

  #startOf(index: number): number {
    return index === 0 ? 0 : this.#ends[index - 1]!;
  }
}
