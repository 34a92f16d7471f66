import type { Notify, Reachability } from '@tailrace/core';
import { abortable, AbortScope, onAbort, setUnblockedTimeout, sleep } from '@tailrace/core/internal';
import { afterPing, PING, UNTRIED, type Reach } from './reach.js';

export interface PingEvents {
  readonly notify: Notify;
  /** `state` has changed. */
  readonly onChange: () => void;
}

/** Pings the source until it is disposed. A process needs one only while it has others to leave partitions to. */
export class SourcePing implements Disposable {
  readonly #active = new AbortScope();
  #reach = UNTRIED;

  constructor(source: Reachability, ttlMs: number, events: PingEvents) {
    void this.#keepPinging(source, ttlMs, events);
  }

  get state(): Reach['state'] {
    return this.#reach.state;
  }

  [Symbol.dispose](): void {
    this.#active.abort();
  }

  async #keepPinging(source: Reachability, ttlMs: number, { notify, onChange }: PingEvents): Promise<void> {
    const { signal } = this.#active;
    while (!signal.aborted) {
      const sentAt = performance.now();
      const failure = await ping(source, Math.ceil(ttlMs * PING.timeout), signal);
      if (signal.aborted) break;
      const before = this.state;
      this.#reach = afterPing(this.#reach, { succeeds: !failure, sentAt }, performance.now(), ttlMs);
      if (this.state !== before) {
        if (this.state === 'cut-off') notify({ type: 'source-unreachable', error: failure?.error });
        if (before === 'cut-off') notify({ type: 'source-reachable' });
        onChange();
      }
      await sleep(Math.max(0, sentAt + ttlMs * PING.every - performance.now()), signal);
    }
  }
}

async function ping(
  source: Reachability,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<{ error: unknown } | undefined> {
  using scope = new AbortScope(signal);
  onAbort(
    scope.signal,
    setUnblockedTimeout(timeoutMs, () => scope.abort(new Error(`no answer in ${timeoutMs} ms`))),
  );
  try {
    await abortable(source.ping(scope.signal), scope.signal);
    return undefined;
  } catch (error) {
    return { error };
  }
}
