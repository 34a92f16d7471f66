import { Head, isTailraceError, requireCapability, type State, type Subscription } from '@tailrace/core';
import { AbortScope, definitionOf, sleep } from '@tailrace/core/internal';
import type { Host } from '../options.js';

/**
 * Resolves to `true` once the mirror has copied all that was committed before the call, and the backfills that were
 * open then have ended. Resolves to `false` if it is not running.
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

  async function untilCaughtUp(signal: AbortSignal): Promise<true> {
    try {
      await subscription.caughtUp({ signal });
      return true;
    } catch (error) {
      // The mirror goes on, and the report shows what that backfill has left undone.
      if (isTailraceError(error, 'BACKFILL_FAILED')) return untilCaughtUp(signal);
      throw error;
    }
  }

  return async (outer) => {
    using scope = new AbortScope(outer);
    const { signal } = scope;
    try {
      return await Promise.race([untilCaughtUp(signal), untilStalled(signal)]);
    } catch (error) {
      if (INACTIVE.has(subscription.status().state)) return false;
      throw error;
    }
  };
}

/** For a mirror in any process. It polls the progress that the mirror stores. */
export function waitForStored(host: Host, id: string, collection: string, timeoutMs: number): WaitForMirror {
  const head = requireCapability(host, Head, 'Waiting for a mirror');
  const definition = definitionOf({ id, collection });

  return async (signal) => {
    const goal = await head.read({ ...definition, draining: signal, signal, notify() {} });
    let seen: string | undefined;
    let movedAt = 0;
    let awaited: ReadonlySet<string> | undefined;
    for (; ; await sleep(POLL_MS, signal)) {
      signal.throwIfAborted();
      const { partitions, backfills } = await host.admin(id).describe();
      const open = backfills.filter(
        ({ id, state }) => (state === 'queued' || state === 'running') && (awaited?.has(id) ?? true),
      );
      awaited ??= new Set(open.map(({ id }) => id));
      const behind = partitions.filter(({ position }) => open.length > 0 || !head.reached(position, goal));
      if (behind.length === 0) return true;
      const marks = [
        ...behind.map(({ position, owner }) => `${owner} ${position}`),
        ...open.map(({ rows }) => rows),
      ].join();
      if (marks !== seen) [seen, movedAt] = [marks, performance.now()];
      // A killed process stays listed as the owner, so only its position shows that it is gone.
      const limit = behind.every(({ owner }) => owner !== undefined) ? timeoutMs : Math.min(timeoutMs, UNOWNED_MS);
      if (performance.now() - movedAt > limit) return false;
    }
  };
}
