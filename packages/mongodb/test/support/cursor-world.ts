// A model of an oplog, cursors and members in virtual time. The decisions are those of the real schedule.
import { clusterTimeOf } from '../../src/position/position.js';
import { tokenBefore } from '../../src/position/token.js';
import { CursorState } from '../../src/sharing/cursor-state.js';
import { cohortOf, mustLeave, nextHold, NO_HOLD, schedule } from '../../src/sharing/schedule.js';

export const TICK_MS = 25;
/** The oplog gets one write in each tick. */
export const WRITES_A_SECOND = 1000 / TICK_MS;
/** A cursor reads this many writes in a tick. */
const READ_RATE = 40;
const QUEUE_LIMIT = 100;
const QUIET_REPLY_MS = 500;

const positionOf = (write) =>
  `m1.${'0'.repeat(24)}.${tokenBefore({ t: Math.floor(write / WRITES_A_SECOND), i: write % WRITES_A_SECOND })}`;

export class CursorWorld {
  now = 0;
  members = [];
  cursors = [];
  mostCursors = 0;
  opened = 0;

  constructor(lastWrite) {
    this.lastWrite = lastWrite;
  }

  /** The member wants every `every`th write after `start`, and handles `paceAt(now)` of them in a tick. */
  add({ start, every = 1, paceAt = () => Infinity }) {
    const member = { start, every, paceAt, handled: [], queue: [], hold: NO_HOLD, credit: 0, leaves: 0, mostDelay: 0 };
    this.members.push(Object.assign(member, { taken: start, received: start, place: undefined, wasLive: false }));
    return member;
  }

  run(ms, isWritten = true) {
    for (const end = this.now + ms; this.now < end; this.now += TICK_MS) {
      if (isWritten) this.lastWrite++;
      for (const cursor of this.cursors) this.#read(cursor);
      for (const member of this.members) this.#handle(member);
      this.#arrange();
      this.mostCursors = Math.max(this.mostCursors, this.cursors.length);
    }
  }

  #read(cursor) {
    const members = this.#membersOf(cursor);
    if (!members.some(({ queue }) => queue.length === 0)) return;
    const to = Math.min(this.lastWrite, cursor.at + READ_RATE);
    if (to === cursor.at && this.now - cursor.repliedAt < QUIET_REPLY_MS) return;
    for (const member of members) {
      const writes = [];
      for (let write = Math.max(cursor.at, member.received) + 1; write <= to; write++)
        if (write % member.every === 0) writes.push(write);
      if (writes.length > 0 && mustLeave(member.queue.length, writes.length, QUEUE_LIMIT)) {
        member.hold = nextHold(member.hold, this.#cohortOf(members), 'slow', this.now);
        Object.assign(member, { queue: [], received: member.taken, place: undefined, leaves: member.leaves + 1 });
      } else {
        member.queue.push(...writes);
        member.received = Math.max(member.received, to);
      }
    }
    cursor.state.moved(positionOf(to), to === cursor.at, this.now);
    Object.assign(cursor, { at: to, repliedAt: this.now });
  }

  #handle(member) {
    member.credit = Math.min(member.credit, 1) + member.paceAt(this.now);
    for (; member.credit >= 1 && member.queue.length > 0; member.credit--)
      member.handled.push((member.taken = member.queue.shift()));
    if (member.queue.length === 0) member.taken = member.received;
    if (member.credit >= 1) member.place ??= 'waiting';

    const delay = (this.lastWrite - member.taken) * TICK_MS;
    member.wasLive ||= delay === 0;
    if (member.wasLive) member.mostDelay = Math.max(member.mostDelay, delay);
  }

  #arrange() {
    this.cursors = this.cursors.filter((cursor) => this.#membersOf(cursor).length > 0);
    const readerOf = (members, cursor) => {
      const position = positionOf(Math.min(...members.map(({ received }) => received)));
      const isOutgrown = cursor && clusterTimeOf(position).t > clusterTimeOf(cursor.state.position).t + 1;
      const facts = cursor && { ...cursor.state.factsAt(this.now, members.length), isOutgrown };
      return { members, position, cohort: this.#cohortOf(members), cursor: facts };
    };
    const readers = [
      ...this.cursors.map((cursor) => readerOf(this.#membersOf(cursor), cursor)),
      ...this.#membersOf('waiting').map((member) => readerOf([member])),
    ];
    for (const party of schedule(readers, clusterTimeOf(positionOf(this.lastWrite)).t)) {
      const members = party.flatMap((reader) => reader.members);
      const at = Math.min(...members.map(({ received }) => received));
      const cursor = { at, repliedAt: this.now, state: new CursorState(positionOf(at), this.now) };
      for (const member of members) member.place = cursor;
      this.cursors = [...this.cursors.filter((each) => this.#membersOf(each).length > 0), cursor];
      this.opened++;
    }
  }

  #membersOf(place) {
    return this.members.filter((member) => member.place === place);
  }

  #cohortOf(members) {
    return cohortOf(
      members.map(({ hold }) => hold),
      this.now,
    );
  }
}
