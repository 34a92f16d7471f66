import { onAbort, TailraceError, Wakeup } from '@tailrace/core';
import type { ChangeReader, Deliver, FeedItem, Notify, Work } from '@tailrace/core';
import { Observable, type Subscriber } from 'rxjs';
import { AckWindow, type Acknowledgeable } from './ack-window.js';

/**
 * Emits a subscription's changes to one subscriber at a time, and reads on only while that subscriber has room in its
 * window. With no subscriber it waits, and the next one first gets what the last one left unacknowledged.
 */
export class Outlet {
  readonly #size: number;
  readonly #onFailure: 'fail' | 'skip';
  readonly #changed = new Wakeup();
  readonly #windows = new Set<AckWindow>();
  #subscriber: Subscriber<Acknowledgeable> | undefined;
  #end: { error: TailraceError | undefined } | undefined;
  #flushing = false;

  constructor(size: number, onFailure: 'fail' | 'skip') {
    this.#size = size;
    this.#onFailure = onFailure;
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

  readonly deliver: Deliver = async (reader, { work, notify, stopping }) => {
    const window = new AckWindow(reader, this.#size, work, this.#changed);
    this.#windows.add(window);
    const unregister = onAbort(stopping, () => this.end(undefined));
    try {
      for await (const item of reader.items) {
        if (!(await this.#emit(item, reader, window, work, notify))) break;
        window.pass(item.position);
      }
      while (!window.empty && (this.#subscriber || this.#flushing) && !reader.signal.aborted) {
        await this.#changed.wait(reader.signal);
      }
    } finally {
      unregister();
      window.close();
      this.#windows.delete(window);
    }
  };

  /** `false`: the reader has drained, and the item is not all emitted. */
  async #emit(item: FeedItem, { draining }: ChangeReader, window: AckWindow, work: Work, notify: Notify) {
    if (item.kind === 'changes') {
      if (item.changes.length === 0 && window.empty) work.quiet();
      for (const change of item.changes) {
        while ((!this.#subscriber || window.full) && !draining.aborted) {
          if (this.#subscriber) window.show();
          else work.wait('subscriber', window.empty ? change : work.change, work.inFlight);
          await this.#changed.wait(draining);
        }
        if (draining.aborted) return false;
        this.#subscriber!.next(window.add(change));
      }
      return true;
    }
    if (item.kind === 'undecodable') {
      if (this.#onFailure === 'fail') throw item.error;
      notify({ type: 'skipped', error: item.error, change: item.change });
    }
    if (item.kind === 'gap') notify({ type: 'gap', reason: item.reason, collection: item.collection });
    return true;
  }
}
