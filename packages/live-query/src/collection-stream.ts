import { isTailraceError, type Change, type Position, type TailraceError } from '@tailrace/core';
import { AbortScope, type Deliver, type Supervisor } from '@tailrace/core/internal';
import type { Namespace } from './result/row.js';

export interface StreamEvents {
  onChanges(changes: readonly Change[]): Promise<void>;
  /** Changes may have been missed, or the collection may have been replaced, so every query must fetch again. */
  onStale(): void;
}

/**
 * The change stream that all queries on one collection share. It is an ordinary subscription that stores nothing, so it
 * shows in the status.
 */
export class CollectionStream {
  /** Every change up to this position has been passed to `onChanges`. It is `undefined` while there is no stream. */
  position: Position | undefined;
  readonly #supervisor: Supervisor;
  readonly #id: string;
  readonly #namespace: Namespace;
  readonly #events: StreamEvents;
  readonly #lifetime = new AbortScope();

  constructor(supervisor: Supervisor, id: string, namespace: Namespace, events: StreamEvents) {
    this.#supervisor = supervisor;
    this.#id = id;
    this.#namespace = namespace;
    this.#events = events;
  }

  /**
   * Runs the stream until it ends. `onOpen` is called as soon as no later change can be missed. Resolves to the error
   * that ended the stream, or to `undefined` if it was closed.
   */
  async run(onOpen: () => void): Promise<TailraceError | undefined> {
    let interrupted = false;
    const stopListening = this.#supervisor.listen(({ id, type }) => {
      if (id !== this.#id) return;
      // After a long outage, fetching again is far quicker than waiting for the backlog of changes.
      if (type === 'opened' && interrupted) this.#events.onStale();
      if (type === 'opened' || type === 'reopening') interrupted = type === 'reopening';
    });
    try {
      const error = await this.#subscribe('auto', onOpen);
      return error?.code === 'IMAGES_MISSING' ? await this.#subscribe('latest', onOpen) : error;
    } finally {
      stopListening();
    }
  }

  close(): void {
    this.#lifetime.abort();
  }

  async #subscribe(images: 'auto' | 'latest', onOpen: () => void): Promise<TailraceError | undefined> {
    const options = {
      id: this.#id,
      ...this.#namespace,
      durable: false,
      images,
      onHistoryLost: 'skip',
      onDrop: 'skip',
    } as const;
    try {
      const handle = await this.#supervisor.subscribe(options, this.#deliver, {
        handlesFailure: true,
        until: this.#lifetime.signal,
      });
      this.position ??= handle.status().partitions[0]?.position;
      onOpen();
      return await handle.closed;
    } catch (error) {
      if (!isTailraceError(error)) throw error;
      return this.#lifetime.signal.aborted || this.#supervisor.closing ? undefined : error;
    } finally {
      this.position = undefined;
    }
  }

  readonly #deliver: Deliver = async ({ items, ack }, { work, notify }) => {
    for await (const item of items) {
      this.position = item.position;
      if (item.kind === 'gap')
        notify({
          type: 'gap',
          reason: item.reason,
          database: item.database,
          collection: item.collection,
          rebuilds: true,
        });
      if (item.kind !== 'changes') {
        this.#events.onStale();
      } else if (item.changes.length === 0) {
        work.quiet();
      } else {
        work.wait('handler', item.changes.at(-1), item.changes.length);
        await this.#events.onChanges(item.changes);
        work.done(item.changes.length);
      }
      ack(item.position);
    }
  };
}
