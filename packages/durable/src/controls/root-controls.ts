import type {
  AdminRequest,
  BackfillOptions,
  Capable,
  CheckpointStore,
  Context,
  Controls,
  FeedSource,
} from '@tailrace/core';
import { onAbort, settled } from '@tailrace/core/internal';
import type { Root } from '../formats.js';
import type { SubscriptionRecords } from '../subscription-records.js';
import { addBackfill, endBackfills, restoreEdits, setPaused } from './edit-root.js';
import { RootEdits } from './root-edits.js';
import { RootWatch } from './root-watch.js';
import type { Ending } from './stored-backfills.js';

/** How often a process asks whether any root has been edited. Within these bounds it is `checkpoint.every`. */
const POLL_MS = { least: 100, most: 1000 };

export interface ControlDependencies {
  readonly inner: Capable;
  readonly store: CheckpointStore;
  readonly scope: string;
  readonly everyMs: number;
  readonly recordsOf: (id: string, context: Context) => SubscriptionRecords;
  /** What a subscription with this root watches. */
  readonly sourceOf: (root: Root) => FeedSource;
}

/** What the runs of one subscription need in order to follow its root. */
export interface RunControls {
  readonly watch: RootWatch;
  /** Stores the outcomes that are due, and this one if it is given, in the background. */
  readonly endBackfills: (ending?: Ending) => void;
}

/** Edits the roots of one durable feed, and has every process that is subscribed to them follow. */
export class RootControls implements Controls {
  readonly #dependencies: ControlDependencies;
  readonly #edits: RootEdits;
  readonly #watches = new Map<string, RootWatch>();

  constructor(dependencies: ControlDependencies) {
    const { store, scope, everyMs } = dependencies;
    this.#dependencies = dependencies;
    this.#edits = new RootEdits(store, scope, Math.min(Math.max(everyMs, POLL_MS.least), POLL_MS.most));
  }

  /** Call this before the root is first read, so that no edit is missed. It lasts until the signal is aborted. */
  follow(id: string, context: Context): RunControls {
    const { signal } = context;
    const request = { id, signal, notify() {} };
    const watch = new RootWatch(context, async (known) => {
      await restoreEdits(this.#recordsFor(request), known);
      await this.#edits.publish(id, request);
    });
    this.#watches.set(id, watch);
    onAbort(signal, () => this.#watches.get(id) === watch && this.#watches.delete(id));
    this.#edits.listen(id, () => void watch.refresh(), signal);
    return {
      watch,
      // If this fails, the partition's next owner does it again.
      endBackfills: (ending) =>
        void endBackfills(this.#recordsFor(request), ending)
          .then(() => (ending ? this.announce(request) : watch.refresh()))
          .catch(() => {}),
    };
  }

  async backfill(request: AdminRequest, options: BackfillOptions): Promise<string> {
    const id = await addBackfill(this.#recordsFor(request), options, { ...this.#dependencies, context: request });
    await this.announce(request);
    return id;
  }

  async cancelBackfill(request: AdminRequest, id: string): Promise<void> {
    await endBackfills(this.#recordsFor(request), { id, state: 'cancelled' });
    await this.announce(request);
  }

  async setPaused(request: AdminRequest, isPaused: boolean): Promise<void> {
    await setPaused(this.#recordsFor(request), isPaused);
    await this.announce(request);
  }

  /** Tells every process of an edit, and waits until this one has followed it. */
  async announce(request: AdminRequest): Promise<void> {
    const following = this.#watches.get(request.id)?.refresh();
    await Promise.all([this.#edits.publish(request.id, request), following && settled(following, request.signal)]);
  }

  #recordsFor(request: AdminRequest): SubscriptionRecords {
    return this.#dependencies.recordsOf(request.id, request);
  }
}
