// The one place that converts between a layer's three arguments and a `FeedRequest`. Feeds that implement
// `prepare(request)` and `run(request, consume)` can therefore stand anywhere in a stack.

import type { Context, RunContext } from './context.js';
import type { Definition } from './definition.js';
import type { Feed, FeedRequest, Layer, Prepared } from './feed.js';
import type { Position, ResumePoint } from './position.js';

/** The layer behind each method that `feedOf` has made. A wrapper such as `{ ...feed, run }` keeps only one of them. */
const layers = new WeakMap<object, Layer>();

/** A definition carries, under this key, the fields of a request that `prepare` has no argument or no result for. */
const CARRIED = Symbol('carried');
type Carried = Partial<Pick<FeedRequest, 'partition' | 'fence' | 'lease' | 'meet'>>;

/** Makes a feed of a source or a wrapper. */
export function feedOf<Tx = unknown>(layer: Layer<Tx>): Feed<Tx> {
  const prepare: Feed['prepare'] = async (request) => {
    const asked = splitRequest(request);
    const { definition, resumePoint } = await layer.prepare(asked.definition, asked.context);
    // A layer prepares a whole subscription, so a partition or a fence that the caller has chosen stays as it is.
    const partition = { ...resumePoint.partition, index: resumePoint.partition.index || request.partition.index };
    const fence = resumePoint.fence || request.fence;
    return joinRequest(definition, { ...asked.resumePoint, ...resumePoint, partition, fence }, asked.context);
  };
  const run: Feed['run'] = (request, consume) => {
    const { definition, resumePoint, context } = splitRequest(request);
    return layer.run(definition, resumePoint, context, consume);
  };
  layers.set(prepare, layer).set(run, layer);
  return { capability: (key) => layer.capability(key), prepare, run };
}

/** Lets a wrapper or a model call any feed as a layer. Between two layers, no request is built. */
export function layerOf<Tx = unknown>(feed: Feed<Tx>): Layer<Tx> {
  const byRequest: Omit<Layer, 'capability'> = {
    async prepare(definition, context) {
      const prepared = splitRequest(await feed.prepare(joinRequest(definition, undefined, context)));
      return { definition: prepared.definition, resumePoint: prepared.resumePoint };
    },
    run: (definition, resumePoint, context, consume) =>
      feed.run(joinRequest(definition, resumePoint, context), consume),
  };
  // Looked up for each call, since a program may replace a feed's method at any time.
  const behind = () => {
    const [ofPrepare, ofRun] = (['prepare', 'run'] as const).map((method) => layers.get(feed[method]));
    return ofRun && ofRun === ofPrepare ? ofRun : byRequest;
  };
  return {
    capability: (key) => feed.capability(key),
    prepare: (...args) => behind().prepare(...args),
    run: (...args) => behind().run(...args),
  };
}

/** For a feed, and for the capabilities that take a request. Before `prepare`, there is no resume point. */
export function joinRequest(
  { partitions, [CARRIED]: carried, ...definition }: Definition & { [CARRIED]?: Carried },
  resumePoint: ResumePoint | undefined,
  { exchangePositions: meet, ...context }: Context & Partial<RunContext>,
): FeedRequest {
  const partition = { index: carried?.partition?.index ?? 0, count: partitions };
  const first = { position: definition.start, partition, fence: carried?.fence ?? 0 };
  const { position: start, ...stored } = resumePoint ?? first;
  return { ...carried, ...definition, ...stored, start, draining: context.signal, ...context, ...(meet && { meet }) };
}

/** Any field that a wrapper has added to the request travels in the definition, and so reaches the layers below. */
export function splitRequest(request: FeedRequest): Prepared & { readonly context: RunContext } {
  const { signal, notify, draining, stopTimeoutMs, lease, startOver, meet, storeSoon, backfills, ...others } = request;
  const { partition, fence, generation, origin, handled, parkedThrough, preparedAt, ...definition } = others;
  const position = request.start as Position;
  // A request has no `partitions`, so a field of that name is a wrapper's own.
  const { partitions } = request as { partitions?: unknown };
  const carried = { [CARRIED]: withoutUndefined({ partition, fence, lease, meet, partitions }) };
  return {
    definition: { ...definition, ...carried, partitions: partition.count },
    resumePoint: {
      position,
      partition,
      fence,
      ...withoutUndefined({ generation, origin, handled, parkedThrough, preparedAt }),
    },
    context: {
      signal,
      notify,
      draining,
      ...withoutUndefined({ stopTimeoutMs, lease, startOver, exchangePositions: meet, storeSoon, backfills }),
    },
  };
}

function withoutUndefined<T extends object>(fields: T): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
}
