import type { Dependencies } from '../dependencies.js';
import type { StoredMessage } from '../format/message.js';

/** Within this time after one warning, the others are marked as repeated, so that a backlog does not flood the log. */
const QUIET_MS = 1000;

/** Tells which messages of one subscription have expired, and reports them. */
export class Expiry {
  readonly #id: string;
  readonly #dependencies: Dependencies;
  #warnedAt = -Infinity;

  constructor(id: string, dependencies: Dependencies) {
    this.#id = id;
    this.#dependencies = dependencies;
  }

  msLeft({ expiresAt }: StoredMessage): number {
    return expiresAt ? expiresAt.getTime() - this.#dependencies.clock.now() : Infinity;
  }

  report({ _id: messageId, topic, expiresAt }: StoredMessage): void {
    const now = performance.now();
    const repeated = now - this.#warnedAt < QUIET_MS;
    if (!repeated) this.#warnedAt = now;
    this.#dependencies.report({
      type: 'message-expired',
      id: this.#id,
      topic,
      messageId,
      expiredAt: expiresAt!,
      repeated,
    });
  }
}
