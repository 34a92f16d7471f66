import { Transform } from 'node:stream';

/** Timers fire late. The limiter makes up for this much lateness and no more, so that idle time does not allow a burst. */
const SLACK_MS = 3;

/** Limits the bytes a second that any number of streams pass between them. */
export class BandwidthLimiter {
  #bytesPerSecond = Infinity;
  #freeAt = 0;
  readonly #waiting = new Set<() => void>();

  /** Chunks that were waiting under the previous limit pass at once. */
  limit(bytesPerSecond: number): void {
    this.#bytesPerSecond = bytesPerSecond;
    this.#freeAt = 0;
    for (const pass of Array.from(this.#waiting)) pass();
  }

  stream(): Transform {
    return new Transform({
      transform: (chunk: Buffer, _, done) => {
        const now = performance.now();
        this.#freeAt = Math.max(this.#freeAt, now - SLACK_MS) + (chunk.length / this.#bytesPerSecond) * 1000;
        if (this.#freeAt <= now) return done(null, chunk);
        const pass = () => {
          clearTimeout(timer);
          this.#waiting.delete(pass);
          done(null, chunk);
        };
        const timer = setTimeout(pass, this.#freeAt - now);
        this.#waiting.add(pass);
      },
    });
  }
}
