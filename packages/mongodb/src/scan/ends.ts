import type { Notify, SnapshotSettings } from '@tailrace/core';
import { AbortScope, backoffDelay, messageOf, sleep } from '@tailrace/core/internal';
import { troubleOf } from '../server/failure.js';
import type { SourceInfo } from '../server/source-info.js';
import { ReplyDeadline } from '../watchdog/reply-deadline.js';
import { isSilence, type Watchdog } from '../watchdog/watchdog.js';
import { describeSecondary, secondaryPreference } from './member-preference.js';
import type { Direction } from './scan-state.js';
import { anySeat, type Place, type Seat, type Seating } from './seat.js';
import { secondarySeats } from './secondary-seats.js';
import type { Walk } from './walk.js';

const BACKOFF = { min: 50, max: 1000 };

/**
 * The readers of a scan: one that ascends on the primary, or an ascending and a descending one on secondaries. Each
 * keeps its server from one collection to the next, and selects another if that one fails.
 */
export class Ends {
  readonly #notify: Notify;
  readonly #watchdog: Watchdog;
  readonly #directions: readonly Direction[];
  readonly #seating: Seating;
  /** Names the kind of server that is read, for messages. */
  readonly #member: string;
  readonly #seats = new Map<Direction, Seat>();
  readonly #waiting = new Set<Direction>();
  readonly #leaving = new Set<Promise<void>>();
  readonly #deadline: ReplyDeadline;
  /**
   * The longest wait for a reply since the last complete page. The last wait alone would mislead, because a page's end
   * is found quickly even if its rows are slow.
   */
  #waitedMs = 0;

  constructor({ db, deployment }: SourceInfo, watchdog: Watchdog, { readFrom }: SnapshotSettings, notify: Notify) {
    this.#watchdog = watchdog;
    this.#deadline = new ReplyDeadline(watchdog.timeoutMs);
    this.#notify = notify;
    const twoEnded = readFrom === 'secondaries';
    this.#directions = twoEnded ? ['ascending', 'descending'] : ['ascending'];
    this.#member = twoEnded ? describeSecondary(db.readPreference) : 'primary';
    this.#seating =
      twoEnded && !deployment.sharded
        ? secondarySeats(db)
        : anySeat(db, twoEnded ? secondaryPreference(db) : 'primary');
  }

  /**
   * Starts the readers, which run until the collection is read or `signal` is aborted. `beforePage` is awaited before
   * each page.
   */
  drive(walk: Walk, onSeat: (seat: Seat, signal: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void>[] {
    return this.#directions.map(async (direction) => {
      let attempt = 0;
      while (!walk.complete && !signal.aborted) {
        const reason = await this.#attempt(direction, signal, async (seat, reading) => {
          await onSeat(seat, reading);
          if ((await walk.step(direction, seat, reading)) !== 'read') return;
          this.#deadline.progressed(this.#waitedMs);
          this.#waitedMs = 0;
        });
        if (reason === undefined) {
          attempt = 0;
          continue;
        }
        this.#waiting.add(direction);
        if (this.#waiting.size === this.#directions.length) this.#notify({ type: 'snapshot-waiting', reason });
        await sleep(backoffDelay(++attempt, BACKOFF, Math.random()), signal);
      }
    });
  }

  /** Never rejects, but may wait a long time for a dead server. */
  async close(): Promise<void> {
    for (const direction of this.#directions) this.#leave(direction);
    await Promise.all(this.#leaving);
  }

  /**
   * Runs one read, and first selects a server if the reader has none. Returns the reason if the reader must wait and
   * retry.
   */
  async #attempt(
    direction: Direction,
    signal: AbortSignal,
    read: (seat: Seat, signal: AbortSignal) => Promise<void>,
  ): Promise<string | undefined> {
    let seat = this.#seats.get(direction);
    try {
      if (!seat) {
        if (this.#deadline.silences > 0 && this.#directions.length === 1) await this.#watchdog.findLiveSocket(signal);
        const found = await this.#watchdog.ask(signal, this.#seating);
        if ('reason' in found) return `The snapshot waits for a ${this.#member}: ${found.reason}`;
        this.#seats.set(direction, (seat = this.#watched(found)));
        if (seat.host) this.#notify({ type: 'snapshot-member', end: direction, host: seat.host });
      }
      if (seat.host) this.#waiting.delete(direction);
      using reading = new AbortScope(signal, seat.lost);
      await read(seat, reading.signal);
      this.#waiting.delete(direction);
      return undefined;
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!seat?.lost?.aborted && troubleOf(error) !== 'transient') throw error;
      this.#leave(direction);
      return `The snapshot waits for a ${this.#member}: ${messageOf(error)}`;
    }
  }

  /**
   * Puts the connection's reads under the watchdog. A direct connection notices the loss of its own member, so its
   * reads are not aborted when the primary changes.
   */
  #watched(place: Place): Seat {
    const watchdog = this.#watchdog;
    const ask: Seat['ask'] = async (signal, read) => {
      const began = performance.now();
      try {
        const reply = await watchdog[place.host ? 'within' : 'ask'](signal, read, this.#deadline.silences);
        this.#waitedMs = Math.max(this.#waitedMs, performance.now() - began);
        return reply;
      } catch (error) {
        if (isSilence(error)) this.#deadline.wentSilent();
        throw error;
      }
    };
    return { ...place, ask };
  }

  #leave(direction: Direction): void {
    const leaving = this.#seats
      .get(direction)
      ?.leave()
      .finally(() => this.#leaving.delete(leaving!));
    if (leaving) this.#leaving.add(leaving);
    this.#seats.delete(direction);
  }
}
