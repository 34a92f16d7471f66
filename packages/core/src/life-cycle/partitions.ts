import { onAbort } from '../async/abort.js';
import { abortable, settled, Wakeup } from '../async/wait.js';
import { refOf } from '../contracts/change.js';
import type { Notify } from '../contracts/notice.js';
import type { Position } from '../contracts/position.js';
import type { ChangeReader } from '../contracts/reader.js';
import type { Deliver, DeliveryTools } from '../delivery/deliver.js';
import { Work } from '../delivery/work.js';
import { mayDeliver, type PartitionState } from './partition-state.js';

/** How far a partition has come in this process. It changes with every change, so it is kept apart from the state. */
export interface LocalPartition {
  readonly index: number;
  readonly work: Work;
  /** There are two while a wrapper opens the next reader before it drains the last. */
  readonly readers: Set<ChangeReader>;
  /** Everything up to here is handled. */
  position: Position;
  /** The generation that `position` belongs to. */
  generation: number;
  fence: number;
  /** The model's last delivery. It outlasts its run if a handler ignores the deadline. */
  delivery: Promise<void> | undefined;
  /** How many partitions there were when `delivery` began. */
  count: number;
}

/** The subscription's state machine, as its partitions use it. */
export interface PartitionStates {
  of(index: number): PartitionState;
  report(type: 'acquired' | 'revoked' | 'released', index: number): void;
}

/** Gives each reader to the model, and keeps each partition's progress from one run to the next. */
export class Partitions {
  /** Woken whenever a position moves or a reader ends. */
  readonly moved = new Wakeup();
  readonly #partitions = new Map<number, LocalPartition>();
  readonly #deliver: Deliver;
  readonly #tools: Omit<DeliveryTools, 'work'>;
  readonly #states: PartitionStates;

  constructor(deliver: Deliver, tools: Omit<DeliveryTools, 'work'>, states: PartitionStates) {
    this.#deliver = deliver;
    this.#tools = tools;
    this.#states = states;
  }

  get all(): LocalPartition[] {
    return [...this.#partitions.values()].sort((a, b) => a.index - b.index);
  }

  /** Whether the code that is running now was called for one of these partitions. */
  get isInHandler(): boolean {
    return this.all.some(({ work }) => work.isCaller());
  }

  of(index: number, generation: number): LocalPartition | undefined {
    const partition = this.#partitions.get(index);
    return partition?.generation === generation ? partition : undefined;
  }

  setPosition(index: number, position: Position, generation: number): LocalPartition {
    const unused = {
      index,
      work: new Work(),
      readers: new Set<ChangeReader>(),
      fence: 0,
      delivery: undefined,
      count: 0,
    };
    const partition: LocalPartition = Object.assign(this.#partitions.get(index) ?? unused, { position, generation });
    this.#partitions.set(index, partition);
    this.moved.wake();
    return partition;
  }

  readonly consume = async (reader: ChangeReader): Promise<void> => {
    const { index } = reader.partition;
    const partition = this.setPosition(index, reader.start, reader.generation ?? 0);
    const { readers } = partition;
    partition.fence = reader.fence;
    readers.add(reader);
    this.#states.report('acquired', index);
    const reportIfRevoked = () => {
      if ([...readers].every(({ draining }) => draining.aborted)) this.#states.report('revoked', index);
    };
    const unregister = onAbort(reader.draining, reportIfRevoked);
    try {
      for (const delivery of this.#deliveriesBefore(partition, reader)) await settled(delivery, reader.draining);
      if (!reader.draining.aborted && mayDeliver(this.#states.of(index))) await this.#runDelivery(partition, reader);
    } finally {
      unregister();
      readers.delete(reader);
      if (readers.size === 0) this.#states.report('released', index);
      else reportIfRevoked();
      this.moved.wake();
    }
  };

  /** A partition never has two deliveries at once. After a repartition, any partition's last call may be for its keys. */
  #deliveriesBefore(partition: LocalPartition, { partition: { count } }: ChangeReader): Promise<void>[] {
    return this.all
      .filter((each) => each === partition || each.count !== count)
      .flatMap(({ delivery }) => delivery ?? []);
  }

  async #runDelivery(partition: LocalPartition, reader: ChangeReader): Promise<void> {
    const { index, work } = partition;
    const { signal } = reader;
    const notify: Notify = (notice) => this.#tools.notify({ ...notice, partition: index });
    const ack = (position: Position) => {
      if (signal.aborted) return;
      partition.position = position;
      reader.ack(position);
      this.moved.wake();
    };
    partition.count = reader.partition.count;
    partition.delivery = this.#deliver({ ...reader, ack }, { ...this.#tools, work, notify }).finally(() =>
      work.done(0),
    );
    try {
      await abortable(partition.delivery, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      if (work.inFlight > 0) notify({ type: 'abandoned', change: work.change && refOf(work.change) });
    }
  }
}
