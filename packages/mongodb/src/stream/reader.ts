// Reads one source through any number of cursors.
//
//   survey ──▶ open ──▶ read ──a collection went or came──▶ survey, at once
//                        ├────the cursor ended, broke, went silent or lost its node──▶ back off ──▶ survey
//                        └────history is lost────────────▶ fail, or a gap ──▶ survey
//
// Each cursor opens at the position of the last item that was given out, so reopening neither skips nor repeats.

import type { FeedItem, FeedRequest, GapItem, Position } from '@tailrace/core';
import { onAbort, sleep } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { readHead } from '../head.js';
import { checkContinuity } from '../position/continuity.js';
import { compareTimes, timeOfKey, type Key, type Time } from '../position/key.js';
import { comparePositions, dateOf, keyOf } from '../position/position.js';
import { Code, codeOf, collectionDropped, fatalError, troubleOf } from '../server/failure.js';
import { historyLostBy } from '../server/history-gone.js';
import { delayAfter } from '../server/patiently.js';
import { lossAt } from '../server/probe.js';
import { watchCursor } from '../watchdog/cursor-watch.js';
import { Patience } from '../watchdog/patience.js';
import { SourceWait } from '../watchdog/source-wait.js';
import { isSilence, type Watchdog } from '../watchdog/watchdog.js';
import { CommandCursor } from './command-cursor.js';
import { SLICE, type Cursor } from './cursor.js';
import { DriverCursor } from './driver-cursor.js';
import { Sequence } from './sequence.js';
import { checkPosition, hasAppeared, missingOf, survey, type Survey } from './survey.js';
import { toItems } from './to-items.js';

/** An error that nobody knows is fatal once it has come this often with no change in between. */
const UNKNOWN_TRIES = 3;

export class Reader {
  readonly #db: Db;
  readonly #watchdog: Watchdog;
  readonly #patience: Patience;
  readonly #request: FeedRequest;
  readonly #wait: SourceWait;
  readonly #closing = new Set<Promise<void>>();
  #position: Position;
  #lastEvent: Key | undefined;
  #reopenAt: Time | undefined;
  #attempt = 0;
  #attemptBeganAt = 0;
  /** Since the last progress. */
  #unknownErrors = 0;
  #historyLost = false;
  /** Set by the first change that is too large for a reply. */
  #splits = false;

  /** Reading ends when the request's `signal` is aborted. */
  constructor(db: Db, watchdog: Watchdog, request: FeedRequest, start: Position) {
    this.#db = db;
    this.#watchdog = watchdog;
    this.#patience = new Patience(watchdog.timeoutMs);
    this.#request = request;
    this.#position = start;
    this.#wait = new SourceWait(db.client, request, () => this.#position);
  }

  /** Resolves when every cursor that was told to close has done so. */
  closed(): Promise<unknown> {
    return Promise.all(this.#closing);
  }

  async *items(): AsyncGenerator<FeedItem> {
    const { signal } = this.#request;
    while (!signal.aborted) {
      this.#attemptBeganAt = performance.now();
      let isInTouch = false;
      try {
        if (this.#patience.silences > 0) await this.#watchdog.findLiveSocket(signal);
        isInTouch = true;
        const found = await this.#ask((signal) => survey(this.#db, { ...this.#request, signal }));
        await this.#ask((signal) => checkPosition(found, this.#request.id, this.#position, signal));
        if (this.#historyLost) yield this.#skipTo(await this.#ask((signal) => this.#afterLostHistory(found, signal)));
        else if ((yield* this.#readCursor(found)) === 'ended') await this.#backOff(undefined);
      } catch (error) {
        // An outage must not lengthen the deadline, which is for a server that is there but slow.
        if (isInTouch && isSilence(error)) this.#patience.wentSilent();
        if (!signal.aborted) await this.#recover(error);
      }
    }
  }

  async *#readCursor(found: Survey): AsyncGenerator<FeedItem, 'ended' | 'outdated'> {
    const { signal, notify, onDrop, id } = this.#request;
    const time = timeOfKey(keyOf(this.#position));
    const from = this.#reopenAt && compareTimes(this.#reopenAt, time) > 0 ? this.#reopenAt : time;
    const sequence = new Sequence(found.deployment, this.#position, from, found.bson);
    const stream = this.#open(found, from);
    // Never awaited here: closing on a dead node takes as long as the driver looks for it.
    const close = () => {
      const isGivenUp = troubleOf(cursor.signal.reason) === 'transient';
      const closing = stream.close(isGivenUp).finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    };
    using cursor = this.#watchdog.scope(signal);
    onAbort(cursor.signal, close);
    const replyMs = watchCursor(stream, found, this.#patience, cursor);
    this.#wait.watch(stream, found.deployment, cursor.signal);
    let isContinuous = false;
    const mayAppear = missingOf(found).length > 0;
    for (let replies = 0; !sequence.reopenAt; replies++) {
      const entries = await stream.take(cursor.signal);
      if (!entries) cursor.signal.throwIfAborted();
      if (!entries) return 'ended';
      if (mayAppear && (await this.#ask((signal) => hasAppeared(found, { ...this.#request, signal }, entries))))
        return 'outdated';
      if (replies === 0) {
        notify({ type: 'opened', position: this.#position });
        this.#wait.opened();
      }
      // A cursor that opens and then breaks at once has not recovered.
      else this.#attempt = 0;
      if (replies > 0 && typeof entries.at(-1) === 'string') this.#patience.idled();

      for (let at = 0; at < entries.length; at += SLICE) {
        const events = sequence.accept(entries.slice(at, at + SLICE));
        if (!isContinuous && compareTimes(timeOfKey(keyOf(sequence.position)), time) > 0) {
          await this.#checkContinuity(found, sequence.beganAtOpeningTime);
          isContinuous = true;
        }
        for await (const item of toItems(found, events, sequence.position, this.#ask)) {
          if (signal.aborted) return 'ended';
          // A rename can be two gaps, and a restart between them reads it again.
          if (item.kind === 'gap' && item.position === this.#position) continue;
          if (item.kind === 'gap' && onDrop === 'fail')
            throw collectionDropped(id, item, `at ${dateOf(item.position).toISOString()}`);
          if (item.position !== this.#position) {
            this.#unknownErrors = 0;
            this.#patience.progressed(replyMs());
          }
          this.#position = item.position;
          if (item.kind !== 'changes' || item.changes.length > 0) this.#wait.gaveChanges();
          this.#wait.isConsuming = true;
          yield item;
          this.#wait.isConsuming = false;
        }
        this.#lastEvent = sequence.lastEvent ?? this.#lastEvent;
      }
    }
    this.#reopenAt = sequence.reopenAt;
    return 'outdated';
  }

  /** Called before the position leaves the time that the cursor opened at. By then the server can tell. */
  async #checkContinuity(found: Survey, wasRepeated: boolean): Promise<void> {
    const { id } = this.#request;
    const own = { id, position: this.#position, lastEvent: this.#lastEvent, isPassed: true, wasRepeated };
    const loss = await this.#ask((signal) => checkContinuity(found, { ...own, signal }));
    if (loss) throw loss;
    // Another partition may have got further before a repartition.
    const position = found.plan.handled.flat().toSorted(comparePositions).at(-1);
    if (position !== undefined && comparePositions(position, this.#position) > 0)
      await this.#ask((signal) => checkContinuity(found, { id, position, signal }));
  }

  #open(found: Survey, from: Time): Cursor {
    if (found.deployment.sharded && !this.#db.client.options.loadBalanced) return new DriverCursor(found, from);
    return new CommandCursor(found, from, this.#splits ? found.plan.pipeline : found.plan.unsplitPipeline);
  }

  readonly #ask = <T>(read: (signal: AbortSignal) => Promise<T>): Promise<T> =>
    this.#watchdog.ask(this.#request.signal, read, this.#patience.silences);

  async #recover(error: unknown): Promise<void> {
    const trouble = troubleOf(error);
    if (!this.#splits && codeOf(error) === Code.tooLarge) {
      this.#splits = true;
    } else if (trouble === 'history-lost') {
      if (this.#request.onHistoryLost === 'fail') throw historyLostBy(error, this.#request.id, this.#position);
      this.#historyLost = true;
    } else if (trouble === 'fatal' || (trouble === 'unknown' && ++this.#unknownErrors >= UNKNOWN_TRIES)) {
      throw fatalError(error, this.#db.databaseName, this.#request);
    } else {
      await this.#backOff(error as Error);
    }
  }

  async #backOff(error: Error | undefined): Promise<void> {
    const { signal, notify } = this.#request;
    if (signal.aborted) return;
    const attempt = ++this.#attempt;
    const delayMs = delayAfter(attempt, this.#attemptBeganAt);
    notify({ type: 'reopening', attempt, delayMs, error });
    await sleep(delayMs, signal);
  }

  /** What was written after `subscribe` resolved is owed to the user, as long as the oplog has it. */
  async #afterLostHistory({ db, selection, deployment }: Survey, signal: AbortSignal): Promise<Position> {
    const { preparedAt } = this.#request;
    const owed =
      preparedAt !== undefined &&
      comparePositions(preparedAt, this.#position) > 0 &&
      !(await lossAt(db, selection, deployment, timeOfKey(keyOf(preparedAt)), signal));
    return owed ? preparedAt : readHead(db, { ...this.#request, signal });
  }

  #skipTo(position: Position): GapItem {
    this.#position = position;
    this.#historyLost = false;
    return { kind: 'gap', reason: 'history-lost', position: this.#position };
  }
}
