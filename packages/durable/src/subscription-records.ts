import { isTailraceError, type CheckpointStore, type Context, type Position, type Positions } from '@tailrace/core';
import { corruptRecord, mapInBatches, Records, type Revision, type Stored } from '@tailrace/core/internal';
import {
  CHECKPOINT,
  formatOfRoot,
  keysOf,
  partitionsAmong,
  positionOf,
  TOMBSTONE,
  type Checkpoint,
  type Keys,
  type Root,
  type Tombstone,
} from './formats.js';

/** The stored records of one id. A write returns `undefined` if another process wrote first. */
export class SubscriptionRecords extends Records {
  readonly id: string;
  readonly keys: Keys;
  readonly positions: Positions;

  constructor(store: CheckpointStore, positions: Positions, id: string, context: Context) {
    super(store, context);
    this.id = id;
    this.keys = keysOf(positions.scope, id);
    this.positions = positions;
  }

  /** The root, or its tombstone, or neither. */
  async readRoot(): Promise<{ root?: Stored<Root>; tombstone?: Stored<Tombstone> }> {
    const found = await this.read<Root | Tombstone>(this.keys.root, (value) =>
      'forgotten' in value ? TOMBSTONE : formatOfRoot(value),
    );
    if (!found) return {};
    const { value } = found;
    if ('forgotten' in value) return { tombstone: { ...found, value } };
    const { start, origin = start, handled = [] } = value;
    for (const position of new Set([start, origin, ...handled.flat()])) this.#checkPosition(found.key, position);
    return { root: { ...found, value } };
  }

  async readCheckpoint(partition: number): Promise<Stored<Checkpoint> | undefined> {
    const found = await this.read(this.keys.checkpoint(partition), CHECKPOINT);
    if (found?.value.position !== undefined) this.#checkPosition(found.key, found.value.position);
    return found;
  }

  readCheckpoints(layout: Pick<Root, 'partitions'>): Promise<(Checkpoint | undefined)[]> {
    return this.eachPartition(layout, async (index) => (await this.readCheckpoint(index))?.value);
  }

  /** Finds the checkpoints by listing keys, for when there is no root to say how many there are. */
  async findCheckpoints(): Promise<{ index: number; checkpoint: Checkpoint }[]> {
    const listed = partitionsAmong(await this.store.listKeys(`${this.keys.prefix}checkpoint/`));
    const found = await mapInBatches(listed, async (index) => {
      const stored = await this.readCheckpoint(index);
      return stored ? { index, checkpoint: stored.value } : [];
    });
    return found.flat();
  }

  async readPositions(root: Root): Promise<Position[]> {
    return (await this.readCheckpoints(root)).map((checkpoint) => positionOf(root, checkpoint));
  }

  eachPartition<T>({ partitions }: Pick<Root, 'partitions'>, visit: (index: number) => Promise<T>): Promise<T[]> {
    return mapInBatches([...Array(partitions).keys()], visit);
  }

  /**
   * Ends a transaction that the checkpoint's owner may have left open, since it would block a write to the checkpoint.
   */
  async endOpenTransaction(checkpoint: Stored<Checkpoint> | undefined): Promise<void> {
    if (checkpoint?.value.transactional) await this.store.endTransactions(checkpoint.key);
  }

  writeRoot(root: Root, previous: Revision | undefined): Promise<Stored<Root> | undefined> {
    return this.write(this.keys.root, formatOfRoot(root), root, previous);
  }

  writeTombstone(tombstone: Tombstone, previous: Revision | undefined): Promise<Stored<Tombstone> | undefined> {
    return this.write(this.keys.root, TOMBSTONE, tombstone, previous);
  }

  /** Changes the given fields, and keeps those that this release does not know. */
  writeCheckpoint(
    partition: number,
    fields: Checkpoint,
    previous: Stored<Checkpoint> | undefined,
  ): Promise<Stored<Checkpoint> | undefined> {
    return this.replaceCheckpoint(this.keys.checkpoint(partition), { ...previous?.value, ...fields }, previous);
  }

  /** A transaction may have locked the checkpoint of a transactional owner, so that one is not written in a batch. */
  replaceCheckpoint(
    key: string,
    checkpoint: Checkpoint,
    previous: Stored<Checkpoint> | undefined,
  ): Promise<Stored<Checkpoint> | undefined> {
    return this.write(key, CHECKPOINT, checkpoint, previous, { alone: previous?.value.transactional });
  }

  #checkPosition(key: string, position: Position): void {
    try {
      this.positions.timeOf(position);
    } catch (error) {
      if (!isTailraceError(error, 'INVALID_OPTIONS')) throw error;
      throw corruptRecord(key, 'its position is damaged, or was written by a newer release', error);
    }
  }
}
