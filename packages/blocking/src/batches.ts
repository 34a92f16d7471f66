import type { Change, FeedItem, Position } from '@tailrace/core';
import { BYTE_LIMITS } from '@tailrace/core/internal';

export interface BatchLimits {
  readonly size: number;
  readonly waitMs: number;
}

/**
 * Regroups a feed's changes into batches of at most `size`, within the byte limit of a batch. A short batch goes out
 * `waitMs` after its first change, or before a barrier or an error. With no wait, it still takes all that the feed has
 * at hand.
 */
export async function* batches(
  items: AsyncIterable<FeedItem>,
  { size, waitMs }: BatchLimits,
  bytesOf: (change: Change) => number = () => 0,
): AsyncGenerator<FeedItem> {
  const iterator = items[Symbol.asyncIterator]();
  const held: Change[] = [];
  let heldBytes = 0;
  let end: Position = '';
  let due: Due | undefined;
  let next: Promise<IteratorResult<FeedItem>> | undefined;

  function* flush(): Generator<FeedItem> {
    due?.cancel();
    due = undefined;
    heldBytes = 0;
    if (held.length > 0) yield { kind: 'changes', changes: held.splice(0), position: end };
  }

  try {
    for (;;) {
      next ??= iterator.next();
      let result;
      try {
        result = await (due ? Promise.race([next, due.passed]) : next);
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
      if (item.kind !== 'changes' || (item.changes.length === 0 && held.length === 0)) {
        yield* flush();
        yield item;
        continue;
      }
      for (const change of item.changes) {
        const bytes = bytesOf(change);
        if (held.length === size || heldBytes + bytes > BYTE_LIMITS.batch) yield* flush();
        held.push(change);
        heldBytes += bytes;
        end = change.position;
      }
      end = item.position;
      if (held.length === size || heldBytes >= BYTE_LIMITS.batch) {
        yield* flush();
      } else if (waitMs === 0 || !due) {
        due?.cancel();
        due = dueAfter(waitMs);
      }
    }
  } finally {
    due?.cancel();
  }
}

interface Due {
  readonly passed: Promise<undefined>;
  cancel(): void;
}

function dueAfter(ms: number): Due {
  let timer: NodeJS.Timeout | undefined;
  let turn: NodeJS.Immediate | undefined;
  const passed = new Promise<undefined>((resolve) => {
    const pass = () => resolve(undefined);
    // A timer of zero takes a millisecond, which every change would wait. Two turns let a feed take one for itself.
    if (ms === 0) turn = setImmediate(() => (turn = setImmediate(pass)));
    else timer = setTimeout(pass, ms);
  });
  return {
    passed,
    cancel() {
      clearTimeout(timer);
      clearImmediate(turn);
    },
  };
}
