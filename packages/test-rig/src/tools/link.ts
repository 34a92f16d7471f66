import { Transform } from 'node:stream';

/** Timers fire late. A link may make up for that much, and no more, so that it saves nothing up while it is idle. */
const SLACK_MS = 3;

/** A line of limited bandwidth, shared by any number of streams. */
export class Link {
  #bytesPerSecond = Infinity;
  #freeAt = 0;
  readonly #waiting = new Set<() => void>();

  /** What was waiting under the last limit passes at once. */
  limit(bytesPerSecond: number): void {
    this.#bytesPerSecond = bytesPerSecond;
    this.#freeAt = 0;
    for (const pass of Array.from(this.#waiting)) pass();
  }

  lane(): Transform {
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
