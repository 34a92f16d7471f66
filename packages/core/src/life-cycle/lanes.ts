import { abortable, settled, Wakeup } from '../async/wait.js';
import type { Interceptor } from '../capabilities/observation.js';
import { refOf } from '../contracts/change.js';
import type { ChangeReader, Needs } from '../contracts/feed.js';
import type { Notify } from '../contracts/notice.js';
import type { Position } from '../contracts/position.js';
import { Work } from '../delivery/work.js';

/** A model's part: hands one reader's items to the user, acknowledges them, and keeps `work` up to date. */
export interface Deliver {
  (reader: ChangeReader, tools: DeliveryTools): Promise<void>;
  readonly needs?: Needs;
}

export interface DeliveryTools {
  readonly work: Work;
  readonly notify: Notify;
  /** They go around each call of a handler. The list changes in place. */
  readonly interceptors: readonly Interceptor[];
  /** Aborted when a drain is for good, and not for a pause or a reset. */
  readonly stopping: AbortSignal;
  /** How long work in hand may take once the reader has failed, when no other deadline is running. */
  readonly stopTimeoutMs: number;
}

export interface Lane {
  readonly index: number;
  readonly work: Work;
  /** Everything up to here is handled. */
  position: Position;
  /** The one that `position` counts in. */
  generation: number;
  fence: number;
  /** Whether this process is reading it now. */
  active: boolean;
  /** Pending after its run has ended, if a handler ignored the deadline. */
  delivery: Promise<void> | undefined;
  /** How many partitions there were when `delivery` began. */
  outOf: number;
}

/** The progress of each partition, kept from one run to the next. At most one delivery is ever at work in a lane. */
export class Lanes {
  /** Woken whenever a position changes. */
  readonly moved = new Wakeup();
  readonly #lanes = new Map<number, Lane>();
  readonly #deliver: Deliver;
  readonly #tools: Omit<DeliveryTools, 'work'>;

  constructor(deliver: Deliver, tools: Omit<DeliveryTools, 'work'>) {
    this.#deliver = deliver;
    this.#tools = tools;
  }

  get all(): Lane[] {
    return [...this.#lanes.values()].sort((a, b) => a.index - b.index);
  }

  of(index: number, generation: number): Lane | undefined {
    const lane = this.#lanes.get(index);
    return lane?.generation === generation ? lane : undefined;
  }

  /** Says where a partition begins. */
  place(index: number, position: Position, generation: number): Lane {
    const idle = { index, work: new Work(), fence: 0, active: false, delivery: undefined, outOf: 0 };
    const lane: Lane = Object.assign(this.#lanes.get(index) ?? idle, { position, generation });
    this.#lanes.set(index, lane);
    this.moved.wake();
    return lane;
  }

  readonly consume = async (reader: ChangeReader): Promise<void> => {
    const lane = this.place(reader.partition.index, reader.start, reader.generation ?? 0);
    Object.assign(lane, { fence: reader.fence, active: true });
    try {
      await this.#deliverIn(lane, reader);
    } finally {
      lane.active = false;
      this.moved.wake();
    }
  };

  async #deliverIn(lane: Lane, reader: ChangeReader): Promise<void> {
    const { count } = reader.partition;
    // After a repartition, any lane's last call may be for a key that is now in this one.
    const earlier = this.all.filter((each) => each === lane || each.outOf !== count).map(({ delivery }) => delivery);
    for (const delivery of earlier) if (delivery) await settled(delivery, reader.draining);
    if (reader.draining.aborted) return;
    lane.outOf = count;

    const { work } = lane;
    const { signal } = reader;
    const notify: Notify = (notice) => this.#tools.notify({ ...notice, partition: lane.index });
    const ack = (position: Position) => {
      if (signal.aborted) return;
      lane.position = position;
      reader.ack(position);
      this.moved.wake();
    };
    const tools = { ...this.#tools, work, notify };
    lane.delivery = this.#deliver({ ...reader, ack }, tools).finally(() => work.done(0));
    try {
      await abortable(lane.delivery, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      if (work.inFlight > 0) notify({ type: 'abandoned', change: work.change && refOf(work.change) });
    }
  }
}
