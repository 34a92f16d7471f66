import { memoryStore } from '@tailrace/starter';

/** A store that works on one call at a time, in the order of their arrival, as behind a pool of one connection. */
export function slowStore(wait) {
  const inner = memoryStore();
  const load = { calls: 0, waiting: 0, mostWaiting: 0 };
  let last = Promise.resolve();
  async function inTurn(call) {
    load.calls++;
    load.mostWaiting = Math.max(load.mostWaiting, ++load.waiting);
    await (last = last.then(wait));
    load.waiting--;
    return call();
  }
  const store = {
    get: (key) => inTurn(() => inner.get(key)),
    put: (record, expected) => inTurn(() => inner.put(record, expected)),
    delete: (key, expected) => inTurn(() => inner.delete(key, expected)),
    async *list(prefix) {
      yield* await inTurn(() => inner.list(prefix));
    },
  };
  return { store, load };
}
