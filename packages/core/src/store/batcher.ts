// Sends the waiting attempts of many callers as one bulk call. A batch is made when its queue has a free slot, from
// whatever waits by then, so no call waits for others to come, and batches grow with the load.
//
// Each caller keeps its own deadline, retries and notices. To a caller, a batch is only the way that one attempt travels.
import type { CheckpointStore, StoreRecord, StoreWrite } from '../contracts/checkpoint-store.js';
import type { Route, SendAttempt } from './attempts.js';
import { CallQueue, type SentCall } from './call-queue.js';
import { batchLengthOf, MOST_IN_BATCH } from './write-batches.js';

interface BulkCall<Item, Answer> {
  /** How many of the first items fit in one call. */
  lengthOf(items: readonly Item[]): number;
  /** Gives an answer for each item, in their order. */
  send(items: readonly Item[]): Promise<readonly Answer[]>;
}

interface Waiting<Item, Answer> {
  readonly item: Item;
  readonly send: SendAttempt<Answer>;
}

class Batcher<Item, Answer> {
  readonly #queue: CallQueue;
  readonly #bulk: BulkCall<Item, Answer>;
  readonly #waiting = new Set<Waiting<Item, Answer>>();
  #isQueued = false;

  constructor(queue: CallQueue, bulk: BulkCall<Item, Answer>) {
    this.#queue = queue;
    this.#bulk = bulk;
  }

  routeOf(item: Item): Route<Answer> {
    return {
      queue: this.#queue,
      queued: () => this.#waiting.size,
      enqueue: (send) => {
        const waiting = { item, send };
        this.#waiting.add(waiting);
        this.#askForSlot();
        return () => void this.#waiting.delete(waiting);
      },
    };
  }

  #askForSlot(): void {
    if (this.#isQueued || this.#waiting.size === 0) return;
    this.#isQueued = true;
    // Callers that were woken together come one after another, so the first must not leave without the rest.
    void Promise.resolve().then(() => this.#queue.enqueue((sent) => this.#sendBatch(sent), false));
  }

  #sendBatch(sent: SentCall): void {
    const next: Waiting<Item, Answer>[] = [];
    for (const waiting of this.#waiting) if (next.push(waiting) === MOST_IN_BATCH) break;
    next.length = this.#bulk.lengthOf(next.map(({ item }) => item));

    // An attempt whose caller has just stopped does not make its call, and so adds no item.
    const items: Item[] = [];
    const answers = Promise.resolve().then(() => (items.length === 0 ? [] : this.#bulk.send(items)));
    const shared: SentCall = { overdueAt: (time) => sent.overdueAt(time), settled() {} };
    for (const waiting of next) {
      this.#waiting.delete(waiting);
      waiting.send(shared, () => {
        const index = items.push(waiting.item) - 1;
        return answers.then((all) => all[index]!);
      });
    }
    answers.then(
      () => sent.settled(items.length > 0),
      () => sent.settled(false),
    );
    this.#isQueued = false;
    this.#askForSlot();
  }
}

interface Batchers {
  /** Its answers are as the store gave them, and not yet checked. */
  readonly writes: Batcher<StoreWrite, unknown>;
  readonly reads: Batcher<string, StoreRecord | undefined>;
}

const batchers = new WeakMap<CheckpointStore, Batchers>();

/** Use each only if the store has its bulk method. A batch of one goes to the basic method. */
export function batchersOf(store: CheckpointStore): Batchers {
  if (!batchers.has(store)) {
    batchers.set(store, {
      writes: new Batcher(CallQueue.of(store, 'writes'), {
        lengthOf: batchLengthOf,
        send: (all) => putAll(store, all),
      }),
      reads: new Batcher(CallQueue.of(store, 'reads'), {
        lengthOf: (keys) => keys.length,
        send: (keys) => getAll(store, keys),
      }),
    });
  }
  return batchers.get(store)!;
}

async function putAll(store: CheckpointStore, writes: readonly StoreWrite[]): Promise<readonly unknown[]> {
  if (writes.length === 1) return [await store.put(writes[0]!.record, writes[0]!.expected)];
  const answers = await store.putMany!(writes);
  // In a list of another length, no answer can be matched to its write.
  return Array.isArray(answers) && answers.length === writes.length ? answers : [];
}

async function getAll(store: CheckpointStore, keys: readonly string[]): Promise<(StoreRecord | undefined)[]> {
  if (keys.length === 1) return [await store.get(keys[0]!)];
  const found = new Map((await store.getCurrent!([...new Set(keys)])).map((record) => [record.key, record]));
  return keys.map((key) => found.get(key));
}
