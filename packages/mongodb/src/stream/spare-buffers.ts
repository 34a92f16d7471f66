/** A smaller reply is soon handled, and room for a larger one is too much to keep. */
const BYTES = { least: 256 * 1024, most: 4 * 1024 * 1024 };

/**
 * Holds the replies of a backlog while they wait, in buffers that are used again. Kept as they arrive, they would outlive
 * V8's young generation, and the dead ones would pile up until the next full collection.
 */
export class SpareBuffers {
  readonly #free: Buffer[] = [];

  /** `undefined` for a size that is not worth it. */
  copyOf(bytes: Buffer): Buffer | undefined {
    if (bytes.length < BYTES.least || bytes.length > BYTES.most) return undefined;
    let buffer = this.#free.pop();
    if (!buffer || buffer.length < bytes.length) buffer = Buffer.allocUnsafeSlow(Math.ceil(bytes.length * 1.25));
    bytes.copy(buffer);
    return buffer;
  }

  giveBack(buffer: Buffer): void {
    this.#free.push(buffer);
  }
}
