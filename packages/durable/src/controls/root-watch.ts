import type { Context } from '@tailrace/core';
import { Mutex } from '@tailrace/core/internal';
import type { Root } from '../formats.js';
import { lacksEditsOf } from './edit-root.js';
import { haveSameCoverage, type Coverage } from './redefinition.js';
import type { StoredBackfill } from './stored-backfills.js';

/** What this process has subscribed with. */
export interface Subscribed {
  readonly root: Root;
  readonly coverage: Coverage;
  readonly readRoot: () => Promise<Root>;
}

/** Follows the pause, the definition and the backfills in one subscription's root, for as long as it is subscribed. */
export class RootWatch {
  readonly #context: Context;
  readonly #restoreEdits: (known: Root) => Promise<void>;
  readonly #reads = new Mutex();
  readonly #listeners = new Set<() => void>();
  #subscribed: Subscribed | undefined;
  #root: Root | undefined;
  #isStale = false;
  #isPaused = false;
  #isSuperseded = false;

  constructor(context: Context, restoreEdits: (known: Root) => Promise<void>) {
    this.#context = context;
    this.#restoreEdits = restoreEdits;
  }

  /** A process with an older definition has none, since it would send the wrong documents. */
  get backfills(): readonly StoredBackfill[] {
    return (!this.#isSuperseded && this.#root?.backfills) || [];
  }

  start(subscribed: Subscribed): void {
    this.#subscribed = subscribed;
    this.#note(subscribed.root);
    if (this.#isStale) void this.refresh();
  }

  /** Calls the listener after each read of the root. Returns the function that removes it. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Reads the root again. Reads go one at a time, so that an older root never follows a newer one. It never rejects. */
  refresh(): Promise<void> {
    this.#isStale = true;
    return this.#reads.run(async () => {
      if (!this.#isStale || !this.#subscribed) return;
      this.#isStale = false;
      // A run reports why the root cannot be read, as after a `forget`, so nothing may keep it from starting.
      const root = await this.#read(this.#subscribed).catch(() => undefined);
      if (!this.#context.signal.aborted) this.#note(root);
    });
  }

  /** Call this with a root that was read for another reason, in case its edit has not been heard of yet. */
  async check(root: Root): Promise<void> {
    if (this.#subscribed && (!this.#root || controlsOf(root) !== controlsOf(this.#root))) await this.refresh();
  }

  async #read({ readRoot }: Subscribed): Promise<Root> {
    const root = await readRoot();
    if (!this.#root || !lacksEditsOf(root, this.#root)) return root;
    await this.#restoreEdits(this.#root);
    return readRoot();
  }

  #note(root: Root | undefined): void {
    const { notify } = this.#context;
    const subscribed = this.#subscribed!;
    const isPaused = root?.pausedAt !== undefined;
    const isRedefined = root !== undefined && root.redefinitions !== subscribed.root.redefinitions;
    const isSuperseded = isRedefined && !haveSameCoverage(root, subscribed.coverage);
    const [wasPaused, wasSuperseded] = [this.#isPaused, this.#isSuperseded];
    [this.#root, this.#isPaused, this.#isSuperseded] = [root, isPaused, isSuperseded];
    // What stops the run is reported first, so that none starts between two notices.
    if (isSuperseded && !wasSuperseded) notify({ type: 'superseded' });
    if (isPaused !== wasPaused) notify({ type: isPaused ? 'paused' : 'resumed', stored: true });
    if (wasSuperseded && !isSuperseded) notify({ type: 'reinstated' });
    if (root) for (const listener of this.#listeners) listener();
  }
}

function controlsOf({ pausedAt, redefinitions, backfills = [] }: Root): string {
  return JSON.stringify([pausedAt, redefinitions, backfills.map(({ id, outcome }) => [id, outcome?.state])]);
}
