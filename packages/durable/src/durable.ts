import {
  Backfills,
  capabilities,
  Checkpoints,
  Codec,
  Controls,
  feedOf,
  layerOf,
  offer,
  Positions,
  requireCapability,
  TailraceError,
} from '@tailrace/core';
import type {
  AdminRequest,
  CheckpointStore,
  Context,
  Definition,
  Duration,
  Feed,
  Notify,
  Prepared,
  Start,
  TransactionOf,
} from '@tailrace/core';
import {
  checkKeys,
  checkStore,
  onAbort,
  parseDefinition,
  parseDuration,
  Records,
  settled,
  splitRequest,
} from '@tailrace/core/internal';
import { addBackfill, endBackfills, setPaused } from './controls/edit-root.js';
import { RootEdits } from './controls/root-edits.js';
import { RootWatch } from './controls/root-watch.js';
import { sourceOf } from './definition.js';
import { describe, listIds } from './describe.js';
import { forget } from './forget.js';
import type { Root } from './formats.js';
import { predecessorsOf, repartition, reset } from './generations.js';
import { askOwner, listLetters } from './letters/admin.js';
import { redistributeLetters } from './letters/redistribute.js';
import { KnownRecords } from './loss/known-records.js';
import { Recovery } from './loss/recovery.js';
import type { DurableDependencies, PartitionRun } from './owned-partition.js';
import { register } from './register.js';
import { runPartition } from './run-partition.js';
import { SaveSchedule } from './save-schedule.js';
import { SubscriptionRecords } from './subscription-records.js';
import { TakeoverWatch } from './takeovers.js';
import { transactionalOf } from './transactions.js';

/** How often a process asks whether any root has been edited. Within these bounds it is `checkpoint.every`. */
const POLL_MS = { least: 100, most: 1000 };

export interface DurableOptions<Store extends CheckpointStore = CheckpointStore> {
  readonly store: Store;
  readonly checkpoint?: CheckpointOptions;
}

export interface CheckpointOptions {
  /** How often a position is saved while changes are handled. `'1s'` by default. */
  readonly every?: Duration;
  /**
   * How often a position is saved while no change matches. `'10s'` by default. On a store with `putMany`, the default
   * grows by 100 ms for each partition that this process owns beyond a hundred, up to a minute.
   */
  readonly quietEvery?: Duration;
}

/** Makes a feed start from its stored position, and store the positions that are acknowledged. */
export function durable<Store extends CheckpointStore>(
  feed: Feed,
  options: DurableOptions<Store>,
): Feed<TransactionOf<Store>> {
  const positions = requireCapability(feed, Positions, 'durable()');
  const inner = layerOf(feed);
  if (inner.capability(Checkpoints)) {
    throw new TailraceError(
      'INVALID_OPTIONS',
      'This feed is durable already. Wrap it in durable() once, inside competing().',
    );
  }
  const { store, schedule } = parseOptions(options);
  const recordsOf = (id: string, context: Context) => new SubscriptionRecords(store, positions, id, context);
  const recordsFor = (request: AdminRequest) => recordsOf(request.id, request);
  const dependencies: DurableDependencies = { inner, store, schedule, recordsOf };

  const edits = new RootEdits(
    store,
    positions.scope,
    Math.min(Math.max(schedule.everyMs, POLL_MS.least), POLL_MS.most),
  );
  const subscribed = new Map<string, { known: KnownRecords; watch: RootWatch; context: Context }>();
  const knownOf = (id: string) => subscribed.get(id)?.known ?? new KnownRecords();
  let hasAskedForWarnings = false;

  async function subscribe(definition: Definition, context: Context): Promise<Prepared> {
    const { id } = definition;
    const { signal, notify } = context;
    const quiet = recordsOf(id, { signal, notify() {} });
    const known = new KnownRecords(new TakeoverWatch(store, quiet, context));
    const watch = new RootWatch(context);
    edits.listen(id, () => void watch.refresh(), signal);
    const registration = { inner, records: recordsOf(id, context), known, definition, context };
    const { root, coverage, isRedefined, ...prepared } = await register(registration);
    if (isRedefined) await edits.publish(id, context);
    const running = { definition, generation: root.generation, known };
    const recovery = new Recovery(quiet, running, { ...context, draining: signal });
    watch.start({ root, coverage, readRoot: () => recovery.root() });
    subscribed.set(id, { known, watch, context });
    onAbort(signal, () => subscribed.get(id)?.known === known && subscribed.delete(id));
    if (!hasAskedForWarnings) void warn(notify);
    return prepared;
  }

  /** Tells every process of an edit, and waits until this one has followed it. */
  async function announce(id: string, context: Context): Promise<void> {
    await Promise.all([
      edits.publish(id, context),
      settled(subscribed.get(id)?.watch.refresh() ?? Promise.resolve(), context.signal),
    ]);
  }

  function controlsOf(id: string, run: Context): PartitionRun['controls'] {
    const { watch = new RootWatch(run), context = run } = subscribed.get(id) ?? {};
    const quiet = { signal: context.signal, notify() {} };
    return {
      watch,
      // If this fails, the next owner of the partition does it again.
      endBackfills: (ending) =>
        void endBackfills(recordsOf(id, quiet), ending)
          .then(() => (ending ? announce(id, quiet) : watch.refresh()))
          .catch(() => {}),
    };
  }

  /**
   * Reads the checkpoints whose release was not stored, as soon as the store answers. Until then this process takes
   * itself for their last owner, and after a later loss it would store its old position in place of the next owner's.
   */
  function checkUnreleased({ definition, resumePoint, context, known }: PartitionRun): void {
    const subscription = subscribed.get(definition.id);
    if (subscription?.known !== known) return;
    const { signal, notify } = subscription.context;
    const records = recordsOf(definition.id, { signal, notify() {} });
    const running = { definition, generation: resumePoint.generation, known };
    // An error here will also fail the next claim, which reports it.
    new Recovery(records, running, { ...context, signal, notify }).restoreUnreleased().catch(() => {});
  }

  /** A subscription does not wait for the warnings. If the store cannot give them, the next subscription asks again. */
  async function warn(notify: Notify): Promise<void> {
    hasAskedForWarnings = true;
    try {
      for (const message of (await store.warnings?.()) ?? []) notify({ type: 'setup-warning', message });
    } catch {
      hasAskedForWarnings = false;
    }
  }

  /** A subscription that watched the store's collection would get a change for each of its own saves, without end. */
  function withoutOwnCollection(definition: Definition): Definition {
    const { source } = definition;
    const { namespace } = store;
    if (!namespace) return definition;
    const excludeNamespaces = [...(source.excludeNamespaces ?? []), namespace];
    // A source that has only one database may know only `exclude`.
    const own = namespace.database === positions.scope && {
      exclude: [...(source.exclude ?? []), namespace.collection],
    };
    return { ...definition, source: { ...source, excludeNamespaces, ...own } };
  }

  /** Has the inner feed turn a start into a position. The inner feed also refuses a start that it cannot read from. */
  async function positionOfStart(root: Root, start: Start, { signal, notify }: Context) {
    return (await inner.prepare(definitionOf(root, start), { signal, notify })).resumePoint.position;
  }

  function definitionOf(root: Root, start: Start): Definition {
    return withoutOwnCollection(parseDefinition({ id: root.id, ...sourceOf(root), images: 'none', start }));
  }

  const controls: Controls = {
    async backfill(request, options) {
      const sourceOf = (root: Root) => definitionOf(root, 'now').source;
      const id = await addBackfill(recordsFor(request), options, { inner, sourceOf, context: request });
      await announce(request.id, request);
      return id;
    },
    async cancelBackfill(request, id) {
      await endBackfills(recordsFor(request), { id, state: 'cancelled' });
      await announce(request.id, request);
    },
    async setPaused(request, isPaused) {
      await setPaused(recordsFor(request), isPaused);
      await announce(request.id, request);
    },
  };

  const checkpoints: Checkpoints = {
    ids: (request) => listIds(new Records(store, request), positions.scope),
    describe: (request) => describe(recordsFor(request)),
    async forget(request) {
      const root = await forget(recordsFor(request));
      // A process that is paused or superseded has no run, which would find the tombstone.
      if (root?.pausedAt !== undefined || root?.redefinitions !== undefined) await edits.publish(request.id, request);
    },
    letters: (request, which) => listLetters(recordsFor(request), inner, which),
    askOwner: (request, action, id) => askOwner(recordsFor(request), action, id),
    reset: (request, to) => reset(recordsFor(request), (root) => positionOfStart(root, to, request)),
    repartition(request, count) {
      const records = recordsFor(request);
      return repartition(records, count, redistributeLetters(records, inner, request));
    },
    async layout(request) {
      const { definition, resumePoint, context } = splitRequest(request);
      const records = recordsFor(request);
      const subscription = { definition, generation: resumePoint.generation, known: knownOf(definition.id) };
      const recovery = new Recovery(records, subscription, context);
      await recovery.restoreUnreleased();
      const root = await recovery.root();
      const { generation, partitions } = root;
      return { generation, partitions, predecessors: await predecessorsOf(records, root) };
    },
  };

  return feedOf<TransactionOf<Store>>({
    capability: capabilities([offer(Checkpoints, checkpoints), offer(Controls, controls)], inner),

    async prepare(asked, context) {
      const definition = withoutOwnCollection(asked);
      if (definition.needs?.transactions) {
        transactionalOf(store);
        await recordsOf(definition.id, context).store.checkTransactions();
      }
      if (definition.needs?.deadLetters) requireCapability(inner, Codec, "onFailure: 'dead-letter'");
      if (definition.onRedefine === 'backfill') requireCapability(inner, Backfills, "onRedefine: 'backfill'");
      return definition.durable ? subscribe(definition, context) : inner.prepare(definition, context);
    },

    run(definition, resumePoint, context, consume) {
      if (!definition.durable) return inner.run(definition, resumePoint, context, consume);
      const { id } = definition;
      const run = { definition, resumePoint, context, consume, known: knownOf(id), controls: controlsOf(id, context) };
      return runPartition(dependencies, run).finally(() => checkUnreleased(run));
    },
  });
}

function parseOptions(options: DurableOptions) {
  checkKeys('durable', options, ['store', 'checkpoint']);
  const { store, checkpoint = {} } = options;
  checkKeys('checkpoint', checkpoint, ['every', 'quietEvery']);
  const everyMs = parseDuration('checkpoint.every', checkpoint.every ?? '1s');
  const quietEvery = checkpoint.quietEvery ?? undefined;
  const quietEveryMs = quietEvery === undefined ? undefined : parseDuration('checkpoint.quietEvery', quietEvery);
  return { store: checkStore(store), schedule: new SaveSchedule(store, everyMs, quietEveryMs) };
}
