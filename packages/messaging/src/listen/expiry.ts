import type { Dependencies } from '../dependencies.js';
import type { StoredMessage } from '../format/message.js';
import { repeatDetector } from '../repeats.js';

/** Tells which messages of one subscription have expired, and reports them. */
export class Expiry {
  readonly #id: string;
  readonly #dependencies: Dependencies;
  readonly #isRepeated = repeatDetector();

  constructor(id: string, dependencies: Dependencies) {
    this.#id = id;
    this.#dependencies = dependencies;
  }

  msLeft({ expiresAt }: StoredMessage): number {
    return expiresAt ? expiresAt.getTime() - this.#dependencies.clock.now() : Infinity;
  }

  report({ _id: messageId, topic, expiresAt }: StoredMessage): void {
    const repeated = this.#isRepeated();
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
