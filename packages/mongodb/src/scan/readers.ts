import type { Notify, SnapshotSettings } from '@tailrace/core';
import { AbortScope, backoffDelay, messageOf, sleep } from '@tailrace/core/internal';
import { failureKindOf } from '../server/failure.js';
import type { SourceInfo } from '../server/source-info.js';
import { ReplyDeadline } from '../watchdog/reply-deadline.js';
import { isSilence, type Watchdog } from '../watchdog/watchdog.js';
import type { CollectionScan } from './collection-scan.js';
import { describeSecondary } from './member-preference.js';
import { memberSelectorOf, type MemberConnection, type MemberSelector, type ScanMember } from './scan-member.js';
import type { Direction } from './scan-state.js';

const BACKOFF = { min: 50, max: 1000 };

/**
 * The readers of a scan: one that ascends on the primary, or an ascending and a descending one on secondaries. Each
 * keeps its server from one collection to the next, and selects another if that one fails.
 */
export class ScanReaders {
  readonly #notify: Notify;
  readonly #watchdog: Watchdog;
  readonly #directions: readonly Direction[];
  readonly #selectMember: MemberSelector;
  /** Names the kind of server that is read, for messages. */
  readonly #memberKind: string;
  readonly #members = new Map<Direction, ScanMember>();
  readonly #waiting = new Set<Direction>();
  readonly #releasing = new Set<Promise<void>>();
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
    const isTwoWay = readFrom === 'secondaries';
    this.#directions = isTwoWay ? ['ascending', 'descending'] : ['ascending'];
    this.#memberKind = isTwoWay ? describeSecondary(db.readPreference) : 'primary';
    this.#selectMember = memberSelectorOf(db, deployment, readFrom);
  }

  /**
   * Starts the readers, which run until the collection is read or `signal` is aborted. `beforePage` is awaited before
   * each page.
   */
  start(
    scan: CollectionScan,
    beforePage: (member: ScanMember, signal: AbortSignal) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void>[] {
    return this.#directions.map(async (direction) => {
      let attempt = 0;
      while (!scan.complete && !signal.aborted) {
        const reason = await this.#attempt(direction, signal, async (member, reading) => {
          await beforePage(member, reading);
          if ((await scan.step(direction, member, reading)) !== 'read') return;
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
    for (const direction of this.#directions) this.#release(direction);
    await Promise.all(this.#releasing);
  }

  /**
   * Runs one read, and first selects a server if the reader has none. Returns the reason if the reader must wait and
   * retry.
   */
  async #attempt(
    direction: Direction,
    signal: AbortSignal,
    read: (member: ScanMember, signal: AbortSignal) => Promise<void>,
  ): Promise<string | undefined> {
    let member = this.#members.get(direction);
    try {
      if (!member) {
        if (this.#deadline.silences > 0 && this.#directions.length === 1) await this.#watchdog.findLiveSocket(signal);
        const found = await this.#watchdog.ask(signal, this.#selectMember);
        if ('reason' in found) return `The snapshot waits for a ${this.#memberKind}: ${found.reason}`;
        this.#members.set(direction, (member = this.#watched(found)));
        if (member.host) this.#notify({ type: 'snapshot-member', end: direction, host: member.host });
      }
      if (member.host) this.#waiting.delete(direction);
      using reading = new AbortScope(signal, member.lost);
      await read(member, reading.signal);
      this.#waiting.delete(direction);
      return undefined;
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!member?.lost?.aborted && failureKindOf(error) !== 'transient') throw error;
      this.#release(direction);
      return `The snapshot waits for a ${this.#memberKind}: ${messageOf(error)}`;
    }
  }

  /**
   * Puts the connection's reads under the watchdog. A direct connection notices the loss of its own member, so its
   * reads are not aborted when the primary changes.
   */
  #watched(connection: MemberConnection): ScanMember {
    const watchdog = this.#watchdog;
    const ask: ScanMember['ask'] = async (signal, read) => {
      const began = performance.now();
      try {
        const reply = await watchdog[connection.host ? 'within' : 'ask'](signal, read, this.#deadline.silences);
        this.#waitedMs = Math.max(this.#waitedMs, performance.now() - began);
        return reply;
      } catch (error) {
        if (isSilence(error)) this.#deadline.wentSilent();
        throw error;
      }
    };
    return { ...connection, ask };
  }

  #release(direction: Direction): void {
    const releasing = this.#members
      .get(direction)
      ?.release()
      .finally(() => this.#releasing.delete(releasing!));
    if (releasing) this.#releasing.add(releasing);
    this.#members.delete(direction);
  }
}
