import { capabilities, Checkpoints, Codec, offer, Positions, requireCapability, TailraceError } from '@tailrace/core';
import type {
  AdminRequest,
  CheckpointStore,
  Duration,
  Feed,
  FeedRequest,
  Position,
  Start,
  TransactionOf,
} from '@tailrace/core';
import { checkKeys, checkStore, definitionOf, onAbort, parseDuration, Records } from '@tailrace/core/internal';
import { describe } from './describe.js';
import { forget } from './forget.js';
import type { Root } from './formats.js';
import { predecessorsOf, repartition, reset } from './generations.js';
import { listIds } from './ids.js';
import { Ledger } from './ledger.js';
import { askOwner, listLetters } from './letters/any-process.js';
import { divideLetters } from './letters/divide.js';
import { KnownRecords } from './loss/known-records.js';
import { Recovery } from './loss/recovery.js';
import { register } from './register.js';
import { runPartition } from './run-partition.js';
import { collectionOf } from './stored-source.js';
import { TakeoverWatch } from './takeovers.js';
import type { Stack } from './tenure.js';
import { transactionalOf } from './transactions.js';

export interface DurableOptions<Store extends CheckpointStore = CheckpointStore> {
  readonly store: Store;
  readonly checkpoint?: CheckpointOptions;
}

export interface CheckpointOptions {
  /** The least time between saves. `'1s'` by default. */
  readonly every?: Duration;
  /** The same while nothing matches. `'10s'` by default. */
  readonly quietEvery?: Duration;
}

/** Makes a feed start from its stored position, and store the positions that are acknowledged. */
export function durable<Store extends CheckpointStore>(
  inner: Feed,
  options: DurableOptions<Store>,
): Feed<TransactionOf<Store>> {
  const positions = requireCapability(inner, Positions, 'durable()');
  if (inner.capability(Checkpoints)) {
    throw new TailraceError(
      'INVALID_OPTIONS',
      'This feed is durable already. Wrap it in durable() once, inside competing().',
    );
  }
  const { store, pace } = readOptions(options);
  const stack: Stack = { inner, store, positions, pace, ledger: (request) => new Ledger(store, positions, request) };

  const subscribed = new Map<string, KnownRecords>();
  const knownOf = ({ id }: FeedRequest) => subscribed.get(id) ?? new KnownRecords();
  let hasAskedForWarnings = false;

  async function subscribe(request: FeedRequest): Promise<FeedRequest> {
    const { id, signal } = request;
    const takeovers = new TakeoverWatch(stack.ledger({ id, signal, notify() {} }), request, positions);
    const known = new KnownRecords(takeovers);
    const prepared = await register({ ledger: stack.ledger(request), stack, request, known });
    subscribed.set(id, known);
    onAbort(signal, () => subscribed.get(id) === known && subscribed.delete(id));
    if (!hasAskedForWarnings) void warn(request);
    return prepared;
  }

  /** A store that cannot say is no reason to hold a subscription up. */
  async function warn({ notify }: FeedRequest): Promise<void> {
    hasAskedForWarnings = true;
    try {
      for (const message of (await store.warnings?.()) ?? []) notify({ type: 'setup-warning', message });
    } catch {
      hasAskedForWarnings = false;
    }
  }

  /** A subscription that saw its own saves would feed itself for ever. */
  function withoutOwnCollection(request: FeedRequest): FeedRequest {
    const { source } = request;
    if (store.namespace?.database !== positions.scope) return request;
    return { ...request, source: { ...source, exclude: [...(source.exclude ?? []), store.namespace.collection] } };
  }

  const checkpoints: Checkpoints = {
    ids: (request) => listIds(new Records(store, request), positions.scope),
    describe: (request) => describe(stack.ledger(request), positions),
    forget: (request) => forget(stack.ledger(request)),
    letters: (request, which) => listLetters(stack.ledger(request), inner, which),
    askOwner: (request, action, id) => askOwner(stack.ledger(request), action, id),
    repartition(request, count) {
      const ledger = stack.ledger(request);
      return repartition(ledger, positions, count, divideLetters(ledger, inner, request));
    },
    async layout(request) {
      const ledger = stack.ledger(request);
      const recovery = new Recovery(ledger, request, knownOf(request), positions);
      await recovery.restoreUnreleased();
      const root = await recovery.root();
      return {
        generation: root.generation,
        partitions: root.partitions,
        predecessors: await predecessorsOf(ledger, root),
      };
    },
    reset: (request, to) =>
      reset(stack.ledger(request), async (root) => {
        const { start } = await inner.prepare(withoutOwnCollection(requestToStart(root, to, request)));
        return start as Position;
      }),
  };

  return {
    capability: capabilities([offer(Checkpoints, checkpoints)], inner),

    async prepare(asked) {
      const request = withoutOwnCollection(asked);
      if (request.needs?.transactions) {
        transactionalOf(store);
        await stack.ledger(request).records.store.checkTransactions();
      }
      if (request.needs?.deadLetters) requireCapability(inner, Codec, "onFailure: 'dead-letter'");
      return request.durable ? subscribe(request) : inner.prepare(request);
    },

    run: (request, consume) =>
      request.durable ? runPartition(stack, knownOf(request), request, consume) : inner.run(request, consume),
  };
}

function readOptions(options: DurableOptions) {
  checkKeys('durable', options, ['store', 'checkpoint']);
  const { store, checkpoint = {} } = options;
  checkKeys('checkpoint', checkpoint, ['every', 'quietEvery']);
  const everyMs = parseDuration('checkpoint.every', checkpoint.every ?? '1s');
  const quietEveryMs = parseDuration('checkpoint.quietEvery', checkpoint.quietEvery ?? '10s');
  return { store: checkStore(store), pace: { everyMs, quietEveryMs } };
}

/** Asks the inner feed for nothing but a start, which it refuses if it cannot be read from. */
function requestToStart(root: Root, start: Start, request: AdminRequest): FeedRequest {
  const definition = definitionOf({ id: root.id, collection: collectionOf(root.source), images: 'none', start });
  return { ...definition, ...request, draining: request.signal };
}
