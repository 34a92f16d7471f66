import { Barriers, HeldChange, SchemaCheck, type BarrierPlan, type Validate } from '@tailrace/blocking/internal';
import { Codec, Parking, TailraceError, type Change, type ChangeReader } from '@tailrace/core';
import { AbortScope, onAbort, Wakeup, type Deliver, type Work } from '@tailrace/core/internal';
import { Observable, type Subscriber } from 'rxjs';
import { AckWindow, type Acknowledgeable } from './ack-window.js';
import { hasDeadLetters } from './no-parking.js';

export interface OutletPlan extends BarrierPlan {
  readonly window: number;
  readonly validate: Validate | undefined;
  readonly timeoutMs: number | undefined;
}

/** What emits the changes of one reader. */
interface Emitting {
  readonly reader: ChangeReader;
  readonly window: AckWindow;
  readonly barriers: Barriers;
  readonly schema: SchemaCheck | undefined;
  readonly work: Work;
}

/**
 * Emits a subscription's changes to one subscriber at a time, and reads on only while that subscriber has room in its
 * window. With no subscriber it waits, and the next one first gets what the last one left unacknowledged.
 */
export class Outlet {
  readonly #plan: OutletPlan;
  readonly #changed = new Wakeup();
  readonly #windows = new Set<AckWindow>();
  #subscriber: Subscriber<Acknowledgeable> | undefined;
  #end: { error: TailraceError | undefined } | undefined;
  #flushing = false;

  constructor(plan: OutletPlan) {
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
   * A stop completes `changes$` before it waits for acks, because operators such as `bufferCount` let go of their
   * changes only then.
   */
  end(error: TailraceError | undefined): void {
    this.#end = { error: error ?? this.#end?.error };
    this.#flushing ||= this.#subscriber !== undefined;
    if (error) this.#subscriber?.error(error);
    else this.#subscriber?.complete();
  }

  readonly deliver: Deliver = async (reader, tools) => {
    if (reader.capability(Parking)?.size) throw hasDeadLetters(this.#plan.id);
    const window = new AckWindow(reader, this.#plan.window, tools.work, this.#changed);
    const barriers = new Barriers(this.#plan, reader, tools);
    const { validate } = this.#plan;
    const schema = validate && new SchemaCheck({ ...this.#plan, validate }, reader, tools);
    const emitting = { reader, window, barriers, schema, work: tools.work };
    const { draining, signal } = reader;
    this.#windows.add(window);
    const unregister = onAbort(tools.stopping, () => this.end(undefined));
    try {
      for await (const item of reader.items) {
        if (item.kind === 'changes') {
          if (!(await this.#emit(item.changes, emitting))) break;
        } else {
          // With no hook there is nothing to wait for, and a buffer that is not full would hold the stream up.
          while (barriers.hasHook(item) && !window.empty && !draining.aborted) await this.#changed.wait(draining);
          if (draining.aborted || !(await barriers.pass(item))) break;
        }
        window.pass(item.position);
      }
      await this.#acknowledged(window, signal);
    } catch (error) {
      // The changes before a failure are still to be handled, or each restart would fail ahead of them.
      using patience = new AbortScope(signal).abortAfter(tools.stopTimeoutMs);
      await this.#acknowledged(window, patience.signal);
      throw error;
    } finally {
      unregister();
      window.close();
      this.#windows.delete(window);
    }
  };

  async #acknowledged(window: AckWindow, signal: AbortSignal): Promise<void> {
    while (!window.empty && (this.#subscriber || this.#flushing) && !signal.aborted) await this.#changed.wait(signal);
  }

  /** `false`: the reader has drained, and not all are emitted. */
  async #emit(changes: readonly Change[], { reader, window, barriers, schema, work }: Emitting): Promise<boolean> {
    const { draining, permit } = reader;
    const codec = reader.capability(Codec);
    if (changes.length === 0 && window.empty) work.quiet();
    for (const delivered of changes) {
      const change = new HeldChange(delivered, codec);
      const checking = schema && window.waits.begin(change);
      let verdict = schema?.check(change, checking!.show);
      if (verdict instanceof Promise) verdict = await verdict.finally(() => checking![Symbol.dispose]());
      if (draining.aborted || verdict === 'cancelled') return false;
      if (verdict) {
        barriers.giveUp(verdict.error, change);
        window.pass(change.position);
        continue;
      }
      for (let wait; !draining.aborted && ((wait = permit?.()) || !this.#subscriber || window.full);) {
        if (this.#subscriber) window.show();
        else work.wait('subscriber', window.empty ? change : work.change, work.inFlight);
        await (wait ?? this.#changed.wait(draining));
      }
      if (draining.aborted) return false;
      this.#subscriber!.next(window.add(change, codec?.size(delivered) ?? 0));
    }
    return true;
  }
}
