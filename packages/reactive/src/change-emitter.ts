import { Barriers, HeldChange, SchemaCheck, type BarrierPlan, type Validate } from '@tailrace/blocking/internal';
import { Codec, Parking, TailraceError, type Change, type ChangeReader } from '@tailrace/core';
import { AbortScope, onAbort, Wakeup, type Deliver, type Work } from '@tailrace/core/internal';
import { Observable, type Subscriber } from 'rxjs';
import { AckWindow, type Acknowledgeable } from './ack-window.js';
import { hasDeadLettersError } from './refuse-dead-letters.js';

export interface EmitterPlan extends BarrierPlan {
  readonly window: number;
  readonly validate: Validate | undefined;
  readonly timeoutMs: number | undefined;
}

/** What the emitter needs for one reader. */
interface ReaderState {
  readonly reader: ChangeReader;
  readonly window: AckWindow;
  readonly barriers: Barriers;
  readonly schema: SchemaCheck | undefined;
  readonly work: Work;
}

/**
 * The `changes$` of `open`. It emits to one subscriber at a time, and reads on only while the window of unacknowledged
 * changes has room. With no subscriber it waits. A new subscriber first gets what the last one left unacknowledged.
 */
export class ChangeEmitter {
  readonly #plan: EmitterPlan;
  readonly #changed = new Wakeup();
  readonly #windows = new Set<AckWindow>();
  #subscriber: Subscriber<Acknowledgeable> | undefined;
  #end: { error: TailraceError | undefined } | undefined;
  /** Set if `changes$` ended while it had a subscriber, whose acks may still come. */
  #flushing = false;

  constructor(plan: EmitterPlan) {
    this.#plan = plan;
  }

  readonly changes$ = new Observable<Acknowledgeable>((subscriber) => {
    if (this.#end) return this.#end.error ? subscriber.error(this.#end.error) : subscriber.complete();
    if (this.#subscriber) {
      throw new TailraceError('INVALID_STATE', 'changes$ has a subscriber already. Use share() to have several.');
    }
    this.#subscriber = subscriber;
    subscriber.add(() => {
      this.#subscriber = undefined;
      this.#changed.wake();
    });
    for (const window of this.#windows) for (const entry of window.unacknowledged()) subscriber.next(entry);
    this.#changed.wake();
    return undefined;
  });

  /**
   * A stop completes `changes$` before it waits for acks, because operators such as `bufferCount` release their
   * changes only then.
   */
  end(error: TailraceError | undefined): void {
    this.#end = { error: error ?? this.#end?.error };
    this.#flushing ||= this.#subscriber !== undefined;
    if (error) this.#subscriber?.error(error);
    else this.#subscriber?.complete();
  }

  readonly deliver: Deliver = async (reader, tools) => {
    if (reader.capability(Parking)?.size) throw hasDeadLettersError(this.#plan.id);
    const window = new AckWindow(reader, this.#plan.window, tools, this.#changed);
    const barriers = new Barriers(this.#plan, reader, tools);
    const { validate } = this.#plan;
    const schema = validate && new SchemaCheck({ ...this.#plan, validate }, reader, tools);
    const state = { reader, window, barriers, schema, work: tools.work };
    const { draining, signal } = reader;
    this.#windows.add(window);
    const unregister = onAbort(tools.stopping, () => this.end(undefined));
    try {
      for await (const item of reader.items) {
        if (item.kind === 'changes') {
          if (!(await this.#emit(item.changes, state))) break;
        } else {
          // Only a hook needs the earlier changes to be acknowledged. Without one, do not wait: an operator that
          // buffers changes may not acknowledge them until it gets more.
          while (barriers.hasHook(item) && !window.empty && !draining.aborted) await this.#changed.wait(draining);
          if (draining.aborted || !(await barriers.pass(item))) break;
        }
        window.pass(item.position);
      }
      await this.#awaitAcks(window, signal);
    } catch (error) {
      // Wait for the changes that came before the error. Otherwise each restart would fail before it had handled them.
      using deadline = new AbortScope(signal).abortAfter(tools.stopTimeoutMs);
      await this.#awaitAcks(window, deadline.signal);
      throw error;
    } finally {
      unregister();
      window.close();
      this.#windows.delete(window);
    }
  };

  async #awaitAcks(window: AckWindow, signal: AbortSignal): Promise<void> {
    while (!window.empty && (this.#subscriber || this.#flushing) && !signal.aborted) await this.#changed.wait(signal);
  }

  /** Resolves to `false` if the reader began to drain before all were emitted. */
  async #emit(changes: readonly Change[], { reader, window, barriers, schema, work }: ReaderState): Promise<boolean> {
    const { draining, permit } = reader;
    const codec = reader.capability(Codec);
    if (changes.length === 0 && window.empty) work.quiet();
    for (const delivered of changes) {
      const change = new HeldChange(delivered, codec);
      const checking = schema && window.waits.begin(change);
      let outcome = schema?.check(change, checking!.report);
      if (outcome instanceof Promise) outcome = await outcome.finally(() => checking![Symbol.dispose]());
      if (draining.aborted || outcome === 'cancelled') return false;
      if (outcome) {
        barriers.giveUp(outcome.error, change);
        window.pass(change.position);
        continue;
      }
      for (let wait; !draining.aborted && ((wait = permit?.()) || !this.#subscriber || window.full);) {
        if (this.#subscriber) window.writeStatus();
        else work.wait('subscriber', window.empty ? change : work.change, work.inFlight);
        await (wait ?? (this.#subscriber ? window.waitForRoom(draining) : this.#changed.wait(draining)));
      }
      if (draining.aborted) return false;
      this.#subscriber!.next(window.add(change, codec?.size(delivered) ?? 0));
    }
    return true;
  }
}
