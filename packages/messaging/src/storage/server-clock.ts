import type { Send } from './database.js';

/** MongoDB's wall clock. Every process judges expiry by it, so hosts whose clocks differ still agree. */
export class ServerClock {
  #offsetMs = Date.now() - performance.now();

  now(): number {
    return Math.round(performance.now() + this.#offsetMs);
  }

  /**
   * The server has read its clock at some point between the command and its reply. This corrects the offset only as far as
   * that proves necessary, so a slow reply does no harm.
   */
  async synchronize(send: Send): Promise<void> {
    const sentAt = performance.now();
    const serverMs = ((await send({ hello: 1 })).localTime as Date).getTime();
    this.#offsetMs = Math.min(Math.max(this.#offsetMs, serverMs - performance.now()), serverMs + 1 - sentAt);
  }
}
