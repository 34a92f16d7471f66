// A source, wrappers and a caller as users wrote them for the first release, where a feed's methods took one request.
// This file must compile and work as it is with every later release, so never edit it to make a test pass.
import {
  capabilities,
  definitionOf,
  Head,
  offer,
  Positions,
  QuietPositions,
  sleep,
  Snapshots,
  type Capability,
  type Change,
  type Consume,
  type Feed,
  type FeedItem,
  type FeedRequest,
} from '@tailrace/core';

/** Records each request that passes through it. It is a class, so its methods need `this`. */
export class Recording<Tx> implements Feed<Tx> {
  readonly prepared: FeedRequest[] = [];
  readonly runs: FeedRequest[] = [];
  readonly #inner: Feed<Tx>;

  constructor(inner: Feed<Tx>) {
    this.#inner = inner;
  }

  capability<T>(key: Capability<T>): T | undefined {
    return this.#inner.capability(key);
  }

  prepare(request: FeedRequest): Promise<FeedRequest> {
    this.prepared.push(request);
    return this.#inner.prepare(request);
  }

  run(request: FeedRequest, consume: Consume): Promise<void> {
    this.runs.push(request);
    return this.#inner.run(request, consume);
  }
}

/** Narrows the filter when it prepares, and adds a field of its own for the layers below. */
export function forTenant(inner: Feed, tenant: string): Feed {
  return {
    ...inner,
    prepare(request) {
      const own = { ...request, tenant, filter: { ...request.filter, where: { tenant } } };
      return inner.prepare(own);
    },
  };
}

/** Replaces only `run`, and with it only the reports. */
export function reporting(inner: Feed, report: (type: string) => void): Feed {
  return {
    ...inner,
    run(request, consume) {
      const notify: FeedRequest['notify'] = (notice) => {
        report(notice.type);
        request.notify(notice);
      };
      return inner.run({ ...request, notify }, consume);
    },
  };
}

/** A source over a list of ids. A position is the number of ids before it. Its snapshot has one row. */
export function listFeed(ids: readonly number[]): Feed {
  const changeOf = ({ source }: FeedRequest, type: 'insert' | 'snapshot', _id: number, position: string): Change => ({
    type,
    removed: false,
    id: _id,
    documentKey: { _id },
    collection: String(source.collection),
    document: { _id },
    before: undefined,
    update: undefined,
    time: new Date(),
    position,
    version: position,
  });

  async function* items(request: FeedRequest): AsyncGenerator<FeedItem> {
    request.notify({ type: 'opened', position: String(request.start) });
    for (let at = Number(request.start); !request.draining.aborted;) {
      const id = ids[at];
      const changes = id === undefined ? [] : [changeOf(request, 'insert', id, String(++at))];
      yield { kind: 'changes', changes, position: String(at) };
      if (id === undefined) await sleep(5, request.draining);
    }
  }

  const capability = capabilities([
    offer(Positions, { scope: 'list', compare: (a, b) => Number(a) - Number(b), timeOf: () => new Date() }),
    offer(QuietPositions, { intervalMs: 5 }),
    offer(Head, {
      read: async ({ draining, partition }) => String(draining.aborted ? 0 : ids.length * partition.count),
      reached: (position, head) => Number(position) >= Number(head),
    }),
    offer(Snapshots, {
      begin: async ({ start }) => ({ from: String(start), state: 'before', version: String(start) }),
      async *scan(request, { positionOf }) {
        const position = positionOf('after');
        yield {
          kind: 'changes',
          changes: [changeOf(request, 'snapshot', request.snapshot.pageSize, position)],
          position,
        };
      },
    }),
  ]);

  return {
    capability,
    prepare: async (request) => ({
      ...request,
      images: 'none',
      start: request.start === 'now' ? String(ids.length) : request.start,
    }),
    run(request, consume) {
      const { partition, fence, start, draining, signal } = request;
      return consume({
        capability,
        partition,
        fence,
        start: String(start),
        draining,
        signal,
        items: items(request),
        ack() {},
      });
    },
  };
}

/** Reads one partition of a feed without a model, from now up to the head that `write` leaves. */
export async function readPartition(feed: Feed, index: number, count: number, write: () => void) {
  const stop = new AbortController();
  const { signal } = stop;
  const definition = definitionOf({ id: 'by-hand', collection: 'orders', durable: false });
  const own = { partition: { index, count }, fence: 7, draining: signal, signal, notify() {} };
  const request = await feed.prepare({ ...definition, ...own });
  write();
  const head = feed.capability(Head)!;
  const end = await head.read(request);
  const read = { ids: [] as unknown[], fence: 0 };
  await feed.run(request, async ({ items, fence }) => {
    read.fence = fence;
    for await (const item of items) {
      if (item.kind === 'changes') read.ids.push(...item.changes.map(({ id }) => id));
      if (head.reached(item.position, end)) stop.abort();
    }
  });
  return read;
}
