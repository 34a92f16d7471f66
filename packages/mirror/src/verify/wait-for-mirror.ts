import { Head, requireCapability, type State, type Subscription } from '@tailrace/core';
import { AbortScope, definitionOf, sleep } from '@tailrace/core/internal';
import type { Host } from '../options.js';

/**
 * Resolves to `true` once the mirror has copied all that was committed before the call, or to `false` if it is not
 * running.
 */
export type WaitForMirror = (signal: AbortSignal) => Promise<boolean>;

const POLL_MS = 100;
/**
 * An id has no owner for a moment during a reset, so a mirror without one gets this long before it counts as stopped.
 */
const UNOWNED_MS = 1000;
const INACTIVE = new Set<State>(['paused', 'stopped', 'failed']);

/** For a mirror in this process. */
export function waitForHandle(subscription: Subscription, timeoutMs: number): WaitForMirror {
  async function untilStalled(signal: AbortSignal): Promise<false> {
    for (let activeAt = performance.now(); !signal.aborted; await sleep(POLL_MS, signal)) {
      const { state } = subscription.status();
      if (state === 'live' || state === 'catching-up') activeAt = performance.now();
      else if (INACTIVE.has(state) || performance.now() - activeAt > timeoutMs) break;
    }
    return false;
  }

  return async (outer) => {
    using scope = new AbortScope(outer);
    const { signal } = scope;
    try {
      return await Promise.race([subscription.caughtUp({ signal }).then(() => true), untilStalled(signal)]);
    } catch (error) {
      if (INACTIVE.has(subscription.status().state)) return false;
      throw error;
    }
  };
}

/** For a mirror in any process. It polls the position that the mirror stores. */
export function waitForStored(host: Host, id: string, collection: string, timeoutMs: number): WaitForMirror {
  const head = requireCapability(host, Head, 'Waiting for a mirror');
  const definition = definitionOf({ id, collection });

  return async (signal) => {
    const goal = await head.read({ ...definition, draining: signal, signal, notify() {} });
    let seen: string | undefined;
    let movedAt = 0;
    for (; ; await sleep(POLL_MS, signal)) {
      signal.throwIfAborted();
      const { partitions } = await host.admin(id).describe();
      const behind = partitions.filter(({ position }) => !head.reached(position, goal));
      if (behind.length === 0) return true;
      const marks = behind.map(({ position, owner }) => `${owner} ${position}`).join();
      if (marks !== seen) [seen, movedAt] = [marks, performance.now()];
      // A killed process stays listed as the owner, so only its position shows that it is gone.
      const limit = behind.every(({ owner }) => owner !== undefined) ? timeoutMs : Math.min(timeoutMs, UNOWNED_MS);
      if (performance.now() - movedAt > limit) return false;
    }
  };
}
