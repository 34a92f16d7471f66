import type { Notify, Status } from '@tailrace/core';
import { messageOf } from '@tailrace/core/internal';

/** The status of a collection that is polled. Such a collection has no subscription that would report one. */
export class PollStatus {
  readonly #id: string;
  /** The fetches that are being retried, each with its last error. */
  readonly #failures = new Map<object, unknown>();

  constructor(id: string) {
    this.#id = id;
  }

  readonly status = (): Status => {
    const [error] = this.#failures.values();
    const reason = error === undefined ? undefined : `Polling has failed: ${messageOf(error)}`;
    return { id: this.#id, state: reason ? 'reconnecting' : 'live', reason, error: undefined, partitions: [] };
  };

  async watch<T>(notify: Notify, fetch: (notify: Notify) => Promise<T>): Promise<T> {
    try {
      return await fetch((notice) => {
        if (notice.type === 'source-retrying') this.#failures.set(fetch, notice.error);
        notify(notice);
      });
    } finally {
      this.#failures.delete(fetch);
    }
  }
}
