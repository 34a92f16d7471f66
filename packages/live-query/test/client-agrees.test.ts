import { isDeepStrictEqual } from 'node:util';
import { serveEvents } from '@tailrace/live-query';
import { connect } from '@tailrace/live-query/client';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { handleOf } from '../src/reading/handle.ts';
import { Listeners } from '../src/reading/view.ts';
import { listen } from './support/listen.ts';

const field = fc.constantFrom('a', 'b', '__proto__');
const value = fc.constantFrom(0, 'é🌊\n', null, [1], { deep: [{}] });
const fields = fc.array(fc.tuple(field, value), { maxLength: 2 }).map(Object.fromEntries);
const place = fc.nat(7);
const edit = fc.oneof(
  { weight: 3, arbitrary: fc.record({ put: fc.nat(7), fields, place }) },
  fc.record({ remove: fc.nat(7) }),
  fc.record({ move: fc.nat(7), place }),
);
const step = fc.record({
  edits: fc.array(edit, { maxLength: 4 }),
  total: fc.nat(2),
  next: fc.constantFrom('go on', 'yield', 'yield', 'catch up', 'catch up', 'cut'),
});
/** A connection's bytes arrive in chunks of `chunk`, and it breaks after `bytes` of them. */
const fault = fc.record({ chunk: fc.integer({ min: 1, max: 300 }), bytes: fc.nat(2500) });

function edited(rows, { put, remove, move, fields, place }) {
  const id = put ?? remove ?? move;
  const key = `orders$${id}`;
  const others = rows.filter((row) => row.key !== key);
  const old = rows.find((row) => row.key === key);
  if (remove !== undefined || !(fields || old)) return others;
  const document = fields ?? old.document;
  return others.toSpliced(place, 0, { key, id, namespace: { collection: 'orders' }, document, sortValue: {} });
}

function fetchWith(faults) {
  return async (url, init) => {
    let { chunk, bytes } = faults.shift() ?? { chunk: 50, bytes: Infinity };
    const response = await fetch(url, init);
    async function* chunks() {
      for await (const received of response.body) {
        for (let at = 0; at < received.length; at += chunk) {
          yield received.subarray(at, at + Math.min(chunk, bytes));
          if ((bytes -= chunk) <= 0) throw new Error('The connection is broken.');
        }
      }
    }
    return new Response(ReadableStream.from(chunks()), response);
  };
}

test.for(['ordered', 'merged'])('a live client always shows a whole result of the server (%s)', async (mode) => {
  let serve;
  const { url, server } = await listen((_, response) => serve(response));
  const seen = { live: 0, offline: 0 };

  function contentOf({ rows, total }) {
    const pairs = rows.map(({ key, document }) => [key, document]);
    return { total, rows: mode === 'ordered' ? pairs : new Map(pairs) };
  }

  async function run(steps, faults) {
    const versions = [{ rows: [], total: 0 }];
    const changes = new Listeners();
    const view = {
      rows: () => versions.at(-1).rows,
      total: () => versions.at(-1).total,
      end() {},
      listen: changes.listen,
    };
    serve = (response) =>
      void serveEvents(
        response,
        handleOf(view, mode === 'ordered', async () => {}),
      );

    // Each entry has a snapshot, and the server's version when the request was made. No older one may show as live.
    const history = [];
    let oldest = 0;
    const faulty = fetchWith([...faults]);
    const store = connect(url, {
      retry: { max: 1 },
      fetch(...request) {
        oldest = versions.length - 1;
        return faulty(...request);
      },
    });
    store.subscribe(() => history.push({ snapshot: store.getSnapshot(), oldest }));
    const shows = (snapshot, version) => isDeepStrictEqual(contentOf(snapshot), contentOf(version));
    const isCurrent = () => store.getSnapshot().status === 'live' && shows(store.getSnapshot(), versions.at(-1));
    const caughtUp = () => expect.poll(isCurrent, { interval: 1, timeout: 10_000 }).toBe(true);

    try {
      for (const { edits, total, next } of steps) {
        versions.push({ rows: edits.reduce(edited, view.rows()), total });
        changes.emit();
        if (next === 'cut') server.closeAllConnections();
        if (next === 'yield') await new Promise((resolve) => setImmediate(resolve));
        if (next === 'catch up') await caughtUp();
      }
      await caughtUp();
    } finally {
      store.close();
    }

    let [before, version] = [store.getServerSnapshot(), 0];
    for (const { snapshot, oldest } of history.slice(0, -1)) {
      seen[snapshot.status]++;
      const from = Math.max(version, oldest);
      if (snapshot.status === 'live') version = versions.findIndex((each, at) => at >= from && shows(snapshot, each));
      expect(version).not.toBe(-1);
      expect(snapshot.error?.code).toBe(snapshot.status === 'live' ? undefined : 'DISCONNECTED');
      expectIdentity(before, snapshot);
      before = snapshot;
    }
  }

  const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 20 }), fc.array(fault), run);
  await fc.assert(property, { seed: 11, numRuns: 40, endOnFailure: true });
  expect(Math.min(seen.live, seen.offline)).toBeGreaterThan(50);
});

/** Whatever is equal in two successive snapshots is identical, and only a live snapshot brings other rows. */
function expectIdentity(before, now) {
  expect(now).not.toEqual(before);
  expect(now.rows === before.rows).toBe(now.status !== 'live' || isDeepStrictEqual(now.rows, before.rows));
  for (const row of now.rows) {
    expect(before.rows.includes(row)).toBe(before.rows.some((old) => isDeepStrictEqual(old, row)));
  }
}
