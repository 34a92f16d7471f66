import { mergeQueries, type LiveQuery, type Tailrace } from '@tailrace/starter';

const PAGE_SIZE = 10;
const NEWEST_FIRST = { _id: -1 } as const;
export const LAST_PAGE = 10_000;

/** Returns `undefined` unless the parameter `page` is absent or a number from 1 to `LAST_PAGE`. */
export function pageOf(parameters: URLSearchParams): number | undefined {
  const text = parameters.get('page') ?? '1';
  return /^[1-9]\d*$/.test(text) && Number(text) <= LAST_PAGE ? Number(text) : undefined;
}

/** A merged query has no order and no total, so the orders have a stream of their own. */
export function openOrders(tailrace: Tailrace, page: number) {
  const skip = (page - 1) * PAGE_SIZE;
  return tailrace.liveQuery({ collection: 'orders', sort: NEWEST_FIRST, skip, limit: PAGE_SIZE, total: true });
}

/** The consumers, and the summaries of a page's orders. */
export function openProgress(tailrace: Tailrace, page: number) {
  return merge(progressQueries(tailrace, page));
}

/** The latest orders, their summaries and the consumers, for a reader that wants one stream. */
export function openAll(tailrace: Tailrace) {
  const orders = tailrace.liveQuery({ collection: 'orders', sort: NEWEST_FIRST, limit: PAGE_SIZE });
  return merge([orders, ...progressQueries(tailrace, 1)]);
}

function progressQueries(tailrace: Tailrace, page: number) {
  // While a partition has no owner, its new orders lack a summary and its cancelled orders keep theirs. That shifts the
  // summaries against the orders, so the query takes in two more pages on each side.
  const skip = Math.max(0, page - 3) * PAGE_SIZE;
  const limit = (page + 2) * PAGE_SIZE - skip;
  return [
    tailrace.liveQuery({ collection: 'summaries', sort: NEWEST_FIRST, skip, limit }),
    tailrace.liveQuery({ collection: 'consumers' }),
  ];
}

async function merge(opening: Promise<LiveQuery>[]) {
  try {
    return mergeQueries(...(await Promise.all(opening)));
  } catch (error) {
    await Promise.allSettled(opening.map(async (query) => (await query).close()));
    throw error;
  }
}
