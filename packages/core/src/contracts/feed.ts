import type { Capable } from '../capabilities/capability.js';
import type { Context, RunContext } from './context.js';
import type { Definition } from './definition.js';
import type { ResumePoint } from './position.js';
import type { Consume } from './reader.js';

declare const transacts: unique symbol;

/**
 * What a source or a wrapper implements. `feedOf(layer)` makes a feed of it, and `layerOf(feed)` lets it call the feed
 * that it wraps. `Tx` is what the store gives a transactional handler, and `never` if the store has no transactions.
 */
export interface Layer<Tx = unknown> extends Capable {
  /** For the compiler alone. */
  readonly [transacts]?: () => Tx;
  /** Checks the definition and fixes the position to begin at, so that no change from now on is missed. */
  prepare(definition: Definition, context: Context): Promise<Prepared>;
  /** Calls `consume` for each reader that it opens. It settles only when all of this run's work has ended. */
  run(definition: Definition, resumePoint: ResumePoint, context: RunContext, consume: Consume): Promise<void>;
}

/** What `prepare` gives, and each later `run` gets. */
export interface Prepared {
  readonly definition: Definition;
  readonly resumePoint: ResumePoint;
}

/**
 * A source, or a source inside wrappers. Each wrapper takes one and returns one, and every model consumes one. Its
 * methods are those of a `Layer`, with their arguments in one object. An object that implements them is a feed too.
 */
export interface Feed<Tx = unknown> extends Capable {
  /** For the compiler alone. */
  readonly [transacts]?: () => Tx;
  prepare(request: FeedRequest): Promise<FeedRequest>;
  run(request: FeedRequest, consume: Consume): Promise<void>;
}

/** A definition, a resume point and a context in one object. After `prepare`, its `start` is the resume position. */
export interface FeedRequest
  extends Omit<Definition, 'partitions'>, Omit<ResumePoint, 'position'>, Omit<RunContext, 'exchangePositions'> {
  /** The context's `exchangePositions`. */
  readonly meet?: RunContext['exchangePositions'];
}
