// The life of one subscription, for every model.
//
//   prepare ──▶ held ──start──▶ running ◀──pause, resume──▶ paused
//   any state ──stop, forget, a fatal error──▶ closed
//
// The methods only change what is wanted. `advance` alone acts on it: it drains a run that is not wanted, and starts
// one only when none is left. So an id never has two runs at once.

import { AbortScope } from '../async/abort.js';
import { withDeadline } from '../async/deadline.js';
import { requireCapability } from '../capabilities/capability.js';
import type { Layout } from '../capabilities/checkpoints.js';
import type { Interceptor } from '../capabilities/observation.js';
import { Positions } from '../capabilities/source.js';
import type { Feed } from '../contracts/feed.js';
import type { Notice, Notify } from '../contracts/notice.js';
import type { Position, Start } from '../contracts/position.js';
import { quote } from '../errors/describe.js';
import { TailraceError } from '../errors/tailrace-error.js';
import { INITIAL_CONDITION, nextCondition } from './condition.js';
import { Lanes, type Deliver } from './lanes.js';
import { asFatal, Run } from './run.js';
import { statusOf, type Status } from './status.js';
import type { Definition } from './subscription-options.js';

export interface Surroundings {
  readonly feed: Feed;
  readonly stopTimeoutMs: number;
  readonly interceptors: readonly Interceptor[];
  /** Whether delivery may begin. */
  started(): boolean;
  publish(notice: Notice): void;
  /** Called once, before `closed` resolves. */
  onClosed(error: TailraceError | undefined): void;
}

export class LifeCycle {
  readonly closed: Promise<TailraceError | undefined>;
  readonly lanes: Lanes;
  /** What `prepare` has made of the options. */
  definition: Definition;
  /** The newest that this process has heard of. With nothing stored, the generation is always zero. */
  layout: Layout = { generation: 0, partitions: 1 };

  readonly #surroundings: Surroundings;
  readonly #positions: Positions;
  readonly #lifetime = new AbortScope();
  readonly #stopping = new AbortScope(this.#lifetime.signal);
  #resolveClosed!: (error: TailraceError | undefined) => void;
  #condition = INITIAL_CONDITION;
  #wanted: 'running' | 'paused' | 'closed' = 'running';
  #prepared = false;
  #interruptions = 0;
  #run: Run | undefined;

  constructor(definition: Definition, deliver: Deliver, surroundings: Surroundings) {
    this.definition = definition;
    this.#surroundings = surroundings;
    this.#positions = requireCapability(surroundings.feed, Positions, 'A subscription');
    this.lanes = new Lanes(deliver, {
      notify: this.notify,
      interceptors: surroundings.interceptors,
      stopping: this.#stopping.signal,
      stopTimeoutMs: surroundings.stopTimeoutMs,
    });
    this.closed = new Promise((resolve) => (this.#resolveClosed = resolve));
  }

  /** Aborted once closed, with the fatal error or an error that says so. */
  get lifetime(): AbortSignal {
    return this.#lifetime.signal;
  }

  get preparing(): boolean {
    return !this.#prepared;
  }

  /** Whether the positions in `lanes` may be about to change by a reset. */
  get interrupted(): boolean {
    return this.#interruptions > 0;
  }

  readonly notify: Notify = (notice) => {
    this.#condition = nextCondition(this.#condition, notice);
    if (notice.type === 'assigned') this.adopt(notice);
    // A feed that is not shared has a single partition, and no assignment.
    if (notice.type === 'claimed' && notice.partition === undefined) this.adopt({ ...notice, partitions: 1 });
    this.#surroundings.publish({ ...notice, id: this.definition.id });
  };

  async open(): Promise<void> {
    try {
      // On success the request's signal lasts as long as the subscription.
      this.beginAt(await this.#prepare(this.definition, new AbortScope(this.lifetime)));
      this.lifetime.throwIfAborted();
    } catch (error) {
      this.#close(undefined);
      throw asFatal(error);
    }
    this.#prepared = true;
    this.notify({ type: 'subscribed' });
    this.advance();
  }

  /** Turns a start into a position, or refuses one that this subscription could not read from. It stores nothing. */
  async resolve(start: Start): Promise<Definition> {
    using scope = new AbortScope(this.lifetime);
    return await this.#prepare({ ...this.definition, start, durable: false }, scope);
  }

  beginAt(definition: Definition): void {
    this.definition = definition;
    const { generation = 0, partition, start } = definition;
    this.adopt({ generation, partitions: partition.count });
    this.lanes.place(0, start as Position, generation);
  }

  adopt({ generation, partitions }: Layout): void {
    if (generation > this.layout.generation) this.layout = { generation, partitions };
    this.lanes.moved.wake();
  }

  status(): Status {
    return statusOf({
      id: this.definition.id,
      condition: this.#condition,
      held: !this.#surroundings.started(),
      partitions: this.lanes.all
        .filter(({ index }) => this.#condition.owns?.includes(index) ?? index < this.layout.partitions)
        .map((lane) => ({ ...lane, time: this.#positions.timeOf(lane.position) })),
      now: Date.now(),
    });
  }

  async pause(): Promise<void> {
    if (this.#wanted === 'running') {
      this.#wanted = 'paused';
      this.advance();
      this.notify({ type: 'paused' });
    }
    await this.#run?.ended;
  }

  resume(): void {
    if (this.#wanted === 'closed') throw this.#closedError();
    if (this.#wanted === 'running') return;
    this.#wanted = 'running';
    this.notify({ type: 'resumed' });
    this.advance();
  }

  async stop(timeoutMs?: number): Promise<void> {
    this.#wanted = 'closed';
    this.advance(timeoutMs);
    this.#stopping.abort();
    await this.closed;
  }

  /** Ends the run, does `work` while there is none, and then goes on as wanted. */
  async interrupt(work: () => Promise<void>): Promise<void> {
    this.#interruptions++;
    try {
      this.advance();
      await this.#run?.ended;
      await work();
    } finally {
      this.#interruptions--;
      this.advance();
      this.lanes.moved.wake();
    }
  }

  advance(timeoutMs = this.#surroundings.stopTimeoutMs): void {
    const runWanted = this.#wanted === 'running' && this.#prepared && !this.interrupted && this.#surroundings.started();
    if (this.#run) {
      if (!runWanted) this.#run.drain(timeoutMs);
    } else if (runWanted) {
      this.#startRun();
    } else if (this.#wanted === 'closed' && !this.interrupted) {
      this.#close(undefined);
    }
  }

  #prepare(definition: Definition, scope: AbortScope): Promise<Definition> {
    const { signal } = scope;
    return withDeadline(`Starting ${quote(definition.id)}`, scope, this.notify, (notify) =>
      this.#surroundings.feed.prepare({ ...definition, draining: signal, signal, notify }),
    );
  }

  #startRun(): void {
    // What the last run was retrying or waiting for has ended with it.
    this.#condition = { ...this.#condition, lapsed: false, store: undefined, unreachable: undefined, partitions: {} };
    // With no store to load it from, a run goes on where the last one ended.
    const start = this.lanes.all[0]?.position ?? this.definition.start;
    const origin = this.definition.start as Position;
    let anew: Position | undefined;
    const { stopTimeoutMs } = this.#surroundings;
    const own = { start, origin, stopTimeoutMs, notify: this.notify, startOver: (to: Position) => void (anew = to) };
    const run = new Run((signals) =>
      this.#surroundings.feed.run({ ...this.definition, ...signals, ...own }, this.lanes.consume),
    );
    this.#run = run;
    void run.ended.then((error) => {
      this.#run = undefined;
      if (anew !== undefined) this.beginAt({ ...this.definition, start: anew });
      if (error || (!run.wasDrained && anew === undefined)) this.#close(error);
      else this.advance();
    });
  }

  #close(error: TailraceError | undefined): void {
    if (this.lifetime.aborted) return;
    this.#wanted = 'closed';
    this.#lifetime.abort(error ?? this.#closedError());
    if (this.#prepared) this.notify(error ? { type: 'failed', error } : { type: 'stopped' });
    this.#surroundings.onClosed(error);
    this.#resolveClosed(error);
  }

  #closedError(): TailraceError {
    const { error } = this.#condition;
    const message = `${quote(this.definition.id)} has ${error ? 'failed' : 'stopped'}. Subscribe again to go on.`;
    return new TailraceError('INVALID_STATE', message, { cause: error });
  }
}
