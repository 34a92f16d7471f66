// Not the globals, which fake timers replace. A batch would then never end in a test that only awaits `caughtUp()`.
import { clearImmediate, setImmediate } from 'node:timers';
import type { Change, FeedItem, Position } from '@tailrace/core';
import { onAbort, type MemoryAccount } from '@tailrace/core/internal';

export interface BatchLimits {
  readonly size: number;
  readonly waitMs: number;
  /** Once it is aborted, `waitMs` counts as zero. */
  readonly finishing?: AbortSignal;
  /** A batch never ends inside one of the feed's items, so an item that is too large for a batch becomes a larger one. */
  readonly keepsItemsWhole?: boolean;
}

/**
 * Regroups a feed's changes into batches of at most `size`, within the account's limit. A batch that is not full is
 * yielded `waitMs` after its first change, or before a barrier or an error. If `waitMs` is zero, a batch still takes
 * all the changes that the feed can give without waiting. The account holds a batch until the next item is asked for.
 */
export async function* batches(
  items: AsyncIterable<FeedItem>,
  { size, waitMs, finishing, keepsItemsWhole }: BatchLimits,
  account: MemoryAccount,
  bytesOf: (change: Change) => number,
): AsyncGenerator<FeedItem> {
  const iterator = items[Symbol.asyncIterator]();
  const pending: Change[] = [];
  let end: Position = '';
  let flushTimer: FlushTimer | undefined;
  let next: Promise<IteratorResult<FeedItem>> | undefined;

  function* flush(): Generator<FeedItem> {
    flushTimer?.cancel();
    flushTimer = undefined;
    if (pending.length > 0) yield { kind: 'changes', changes: pending.splice(0), position: end };
    account.hold(0);
  }

  try {
    for (;;) {
      next ??= iterator.next();
      let result;
      try {
        result = await (flushTimer ? Promise.race([next, flushTimer.fired]) : next);
      } catch (error) {
        yield* flush();
        throw error;
      }
      if (result === undefined) {
        yield* flush();
        continue;
      }
      next = undefined;
      if (result.done) return yield* flush();

      const item = result.value;
      if (item.kind !== 'changes' || (item.changes.length === 0 && pending.length === 0)) {
        yield* flush();
        yield item;
        continue;
      }
      if (keepsItemsWhole && pending.length + item.changes.length > size) yield* flush();
      for (const change of item.changes) {
        const bytes = bytesOf(change);
        if (!keepsItemsWhole && (pending.length === size || account.held + bytes > account.limit)) yield* flush();
        pending.push(change);
        account.add(bytes);
        end = change.position;
      }
      end = item.position;
      if (pending.length >= size || account.held > account.limit) {
        yield* flush();
      } else if (waitMs === 0 || finishing?.aborted || item.endsPage) {
        flushTimer?.cancel();
        flushTimer = startFlushTimer(0);
      } else {
        flushTimer ??= startFlushTimer(waitMs, finishing);
      }
    }
  } finally {
    flushTimer?.cancel();
  }
}

interface FlushTimer {
  readonly fired: Promise<undefined>;
  cancel(): void;
}

function startFlushTimer(ms: number, sooner?: AbortSignal): FlushTimer {
  let unlisten: (() => void) | undefined;
  let timer: NodeJS.Timeout | undefined;
  let immediate: NodeJS.Immediate | undefined;
  const fired = new Promise<undefined>((resolve) => {
    const fire = () => resolve(undefined);
    // A timer of zero takes a millisecond, which would delay every change. This waits for two turns of the event loop
    // instead, because the feed may itself yield for one between its items.
    if (ms === 0) immediate = setImmediate(() => (immediate = setImmediate(fire)));
    else timer = setTimeout(fire, ms);
    unlisten = sooner && onAbort(sooner, fire);
  });
  return {
    fired,
    cancel() {
      clearTimeout(timer);
      clearImmediate(immediate);
      unlisten?.();
    },
  };
}
