import type { ChangeRef, WaitCause } from '@tailrace/core';

export interface WaitStatus {
  readonly cause: WaitCause;
  readonly change: ChangeRef | undefined;
  readonly since: number;
}

export interface Wait extends Disposable {
  /** Sets the cause and restarts the clock. The wait is not in the status until this is first called. */
  readonly report: (cause: WaitCause) => void;
}

/** Tracks what a partition waits for apart from the changes in its window: a schema, a hook or dead letters. */
export class Waits {
  /** Oldest first. */
  readonly #statuses = new Set<WaitStatus>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get oldest(): WaitStatus | undefined {
    return this.#statuses.size > 0 ? this.#statuses.values().next().value : undefined;
  }

  begin(change: ChangeRef | undefined): Wait {
    let status: WaitStatus | undefined;
    return {
      report: (cause) => {
        if (status) this.#statuses.delete(status);
        this.#statuses.add((status = { cause, change, since: Date.now() }));
        this.#onChange();
      },
      [Symbol.dispose]: () => {
        if (status && this.#statuses.delete(status)) this.#onChange();
      },
    };
  }
}
