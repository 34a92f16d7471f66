import { TailraceError } from '@tailrace/core';
import type { LiveEvent, LiveQueryWithTotal, TotalEvent } from '../live-query.js';
import { differences } from '../result/differences.js';
import { ResultIterator } from './result-iterator.js';
import { Listeners, shownBy, VIEW, type Shown, type View } from './view.js';

const NOTHING: Shown = { rows: [], total: undefined };

const documentsOf = ({ rows }: Shown) => rows.map(({ document }) => document);

/** Makes one user's `LiveQuery` on a shared result. Closing it ends its own iterators, and calls `release` once. */
export function handleOf(shared: View, ordered: boolean, release: () => Promise<void>): LiveQueryWithTotal {
  const listeners = new Listeners();
  const stopListening = shared.listen(listeners.emit);
  let closed: (Shown & { end: ReturnType<View['end']>; released: Promise<void> }) | undefined;
  const view: View = {
    rows: () => closed?.rows ?? shared.rows(),
    total: () => (closed ? closed.total : shared.total?.()),
    end: () => (closed ? closed.end : shared.end()),
    listen: listeners.listen,
  };
  /**
   * The first iterator starts from the first result, however late it is made, so its `ready` always follows that
   * result.
   */
  let first: Shown | undefined = shownBy(shared);

  function close(): Promise<void> {
    stopListening();
    closed ??= { ...shownBy(shared), end: shared.end() ?? {}, released: release() };
    listeners.emit();
    return closed.released;
  }

  function eventsBetween(before: Shown, { rows, total }: Shown): (LiveEvent | TotalEvent)[] {
    const events = differences(before.rows, rows, ordered);
    return total === undefined || total === before.total ? events : [...events, { type: 'total', total }];
  }

  function shownUnlessFailed(): Shown {
    const end = view.end();
    if (end && 'error' in end) throw end.error;
    return shownBy(view);
  }

  const handle: LiveQueryWithTotal = {
    [Symbol.asyncIterator]() {
      const seen = first ?? shownBy(view);
      first = undefined;
      return new ResultIterator(view, seen, [...eventsBetween(NOTHING, seen), { type: 'ready' }], eventsBetween);
    },
    results() {
      const seen = shownBy(view);
      const step = (before: Shown, now: Shown) => (eventsBetween(before, now).length > 0 ? [documentsOf(now)] : []);
      return new ResultIterator(view, seen, [documentsOf(seen)], step);
    },
    current: () => documentsOf(shownUnlessFailed()),
    total() {
      const { total } = shownUnlessFailed();
      if (total !== undefined) return total;
      throw new TailraceError('INVALID_STATE', 'This live query keeps no total. Open one with total: true.');
    },
    close,
    [Symbol.asyncDispose]: close,
  };
  return Object.assign(handle, { [VIEW]: view });
}
