import type { LiveEvent, LiveQuery } from '../live-query.js';
import { differences } from '../result/differences.js';
import type { Row } from '../result/row.js';
import { ResultIterator } from './result-iterator.js';
import { Listeners, VIEW, type View } from './view.js';

const documentsOf = (rows: readonly Row[]) => rows.map(({ document }) => document);

/** Makes one user's `LiveQuery` on a shared result. Closing it ends its own iterators, and calls `release` once. */
export function handleOf(shared: View, ordered: boolean, release: () => Promise<void>): LiveQuery {
  const listeners = new Listeners();
  const stopListening = shared.listen(listeners.emit);
  let closed: { rows: readonly Row[]; end: ReturnType<View['end']>; released: Promise<void> } | undefined;
  const view: View = {
    rows: () => closed?.rows ?? shared.rows(),
    end: () => (closed ? closed.end : shared.end()),
    listen: listeners.listen,
  };
  /**
   * The first iterator starts from the first result, however late it is made, so its `ready` always follows that
   * result.
   */
  let first: readonly Row[] | undefined = shared.rows();

  function close(): Promise<void> {
    stopListening();
    closed ??= { rows: shared.rows(), end: shared.end() ?? {}, released: release() };
    listeners.emit();
    return closed.released;
  }

  const handle: LiveQuery = {
    [Symbol.asyncIterator]() {
      const seen = first ?? view.rows();
      first = undefined;
      const events: LiveEvent[] = [...differences([], seen, ordered), { type: 'ready' }];
      return new ResultIterator(view, seen, events, (before, now) => differences(before, now, ordered));
    },
    results() {
      const seen = view.rows();
      const step = (before: readonly Row[], now: readonly Row[]) =>
        differences(before, now, ordered).length > 0 ? [documentsOf(now)] : [];
      return new ResultIterator(view, seen, [documentsOf(seen)], step);
    },
    current() {
      const end = view.end();
      if (end && 'error' in end) throw end.error;
      return documentsOf(view.rows());
    },
    close,
    [Symbol.asyncDispose]: close,
  };
  return Object.assign(handle, { [VIEW]: view });
}
