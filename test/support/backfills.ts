import { until } from '@tailrace/test-rig';
import { gate, range } from './scene.js';

export const rowsOf = (changes) => changes.filter(({ type }) => type === 'snapshot');
export const rowIds = (changes) => rowsOf(changes).map(({ id }) => id);

export const enableImages = (collection) =>
  collection.db.command({ collMod: collection.collectionName, changeStreamPreAndPostImages: { enabled: true } });

/** Inserts documents with the ids from 0, of the tenants "a" and "b" in turn. */
export const fill = (collection, count) =>
  collection.insertMany(range(count).map((_id) => ({ _id, tenant: _id % 2 === 0 ? 'a' : 'b', n: 0 })));

export async function backfillOf(admin, id) {
  return (await admin.describe()).backfills.find((each) => each.id === id);
}

export const untilBackfill = (admin, id, state) =>
  until(async () => (await backfillOf(admin, id))?.state === state, { message: `the backfill is not ${state}` });

/** A handler that collects changes, and stops in its call for the row with this id until the test opens the gate. */
export function stopAtRow(id) {
  const [reached, release] = [gate(), gate()];
  const changes = [];
  const handler = (change) => {
    changes.push(change);
    if (change.type !== 'snapshot' || change.id !== id) return undefined;
    reached.open();
    return release.opened;
  };
  return { changes, handler, reached: reached.opened, release: release.open };
}

/**
 * A copy of documents whose field `n` only rises, and whose ids are never used again. It lists each time that a key
 * steps back or a deleted document returns.
 */
export function orderedCopy() {
  const documents = new Map();
  const last = new Map();
  const faults = [];
  return {
    documents,
    faults,
    /** A replay may begin, so what came before says nothing about what comes next. */
    restart: () => last.clear(),
    apply: ({ id, type, version, removed, document }) => {
      const before = last.get(id);
      const n = type === 'delete' ? Infinity : (document?.n ?? before?.n ?? 0);
      if (before && (version < before.version || n < before.n)) faults.push({ id, type, n, version, before });
      last.set(id, { type, version, n });
      if (removed) documents.delete(id);
      else documents.set(id, document);
    },
    sorted: () => [...documents.values()].sort((a, b) => a._id - b._id),
  };
}

/** Calls `write` again and again, until the function that it returns is called. */
export function keepWriting(write) {
  let isWanted = true;
  const writing = (async () => {
    for (let count = 0; ; count++) {
      if (!isWanted) return count;
      await write(count);
    }
  })();
  return () => {
    isWanted = false;
    return writing;
  };
}
