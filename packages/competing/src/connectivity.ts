// Tracks whether this process can reach the source. An owner that cannot may still reach the store, and so would keep
// its lease while it delivers nothing.
//
//   reached ──a ping fails──▶ unsure ──they all fail for more than a lease──▶ cut off
//      ▲─────────they all succeed for a lease─────────┘─────────────────────────┘
//
// A process that is cut off steps down only for one that has reached the source all along. When the source itself is
// down, the others are unsure long before any is cut off, so no partition moves. If the store is down
// too, their records do not say so, and so only a record that was made late enough counts.

import type { Notify, Reachability } from '@tailrace/core';
import { abortable, AbortScope, sleep } from '@tailrace/core/internal';
import type { MemberSubscription } from './member-record.js';

/** As fractions of the lease's `ttl`. */
const PING = { every: 1 / 5, timeout: 1 / 3 };
const CUT_OFF_AFTER = 1.2;
/** By then, a peer that has lost the source at the same time knows it: its next ping has been sent and has timed out. */
const NOTICED_AFTER = 0.6;

export interface Connectivity {
  readonly state: 'reached' | 'unsure' | 'cut-off';
  /** Whether the last ping succeeded, and when the first ping of that unbroken series was sent. */
  readonly streak?: { readonly succeeds: boolean; readonly since: number };
}

function afterPing(
  last: Connectivity,
  { succeeds, sentAt }: { succeeds: boolean; sentAt: number },
  now: number,
  ttlMs: number,
): Connectivity {
  const streak = last.streak?.succeeds === succeeds ? last.streak : { succeeds, since: sentAt };
  const lastedMs = now - streak.since;
  if (!succeeds) return { streak, state: lastedMs >= ttlMs * CUT_OFF_AFTER ? 'cut-off' : 'unsure' };
  return { streak, state: !last.streak || last.state === 'reached' || lastedMs >= ttlMs ? 'reached' : 'unsure' };
}

/** What another member says of one subscription. */
export interface PeerEntry extends MemberSubscription {
  /** That member said so later than this, on this process's clock. */
  readonly madeAfter: number;
}

/** Whether to leave a subscription to `peers`. A process that has done so returns once it is well, or they have gone. */
export function shouldStepDown(
  hasSteppedDown: boolean,
  { state, streak }: Connectivity,
  peers: readonly PeerEntry[],
  ttlMs: number,
): boolean {
  const staying = peers.filter(({ leaving }) => !leaving);
  if (hasSteppedDown) return state !== 'reached' && staying.length > 0;
  if (state !== 'cut-off') return false;
  return staying.some(({ reached, madeAfter }) => reached && madeAfter >= streak!.since + ttlMs * NOTICED_AFTER);
}

interface PingListeners {
  readonly notify: Notify;
  /** Called when `state` has changed. */
  readonly onChange: () => void;
}

/** Pings the source until it is disposed. A process needs one only while it has peers to leave partitions to. */
export class SourcePing implements Disposable {
  readonly #active = new AbortScope();
  #connectivity: Connectivity = { state: 'unsure' };

  constructor(source: Reachability, ttlMs: number, listeners: PingListeners) {
    void this.#keepPinging(source, ttlMs, listeners);
  }

  get state(): Connectivity['state'] {
    return this.#connectivity.state;
  }

  get connectivity(): Connectivity {
    return this.#connectivity;
  }

  [Symbol.dispose](): void {
    this.#active.abort();
  }

  async #keepPinging(source: Reachability, ttlMs: number, { notify, onChange }: PingListeners): Promise<void> {
    const { signal } = this.#active;
    while (!signal.aborted) {
      const sentAt = performance.now();
      const failure = await ping(source, Math.ceil(ttlMs * PING.timeout), signal);
      if (signal.aborted) break;
      const before = this.state;
      this.#connectivity = afterPing(this.#connectivity, { succeeds: !failure, sentAt }, performance.now(), ttlMs);
      if (this.state !== before) {
        if (this.state === 'cut-off') notify({ type: 'source-unreachable', error: failure?.error });
        if (before === 'cut-off') notify({ type: 'source-reachable' });
        onChange();
      }
      await sleep(Math.max(0, sentAt + ttlMs * PING.every - performance.now()), signal);
    }
  }
}

async function ping(source: Reachability, ms: number, signal: AbortSignal): Promise<{ error: unknown } | undefined> {
  using deadline = new AbortScope(signal).abortAfterUnblocked(ms, () => new Error(`no answer in ${ms} ms`));
  try {
    await abortable(source.ping(deadline.signal), deadline.signal);
    return undefined;
  } catch (error) {
    return { error };
  }
}
