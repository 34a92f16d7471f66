import { isTailraceError } from '@tailrace/core';
import type { AdminRequest, CheckpointStore, Position, Positions } from '@tailrace/core';
import { corruptRecord, mapInBatches, Records, type Revision, type Stored } from '@tailrace/core/internal';
import { CHECKPOINT, keysOf, partitionsAmong, positionOf, ROOT, TOMBSTONE } from './formats.js';
import type { Checkpoint, Keys, Root, Tombstone } from './formats.js';

/** The records of one id. A write gives `undefined` when somebody else wrote first. */
export class Ledger {
  readonly id: string;
  readonly keys: Keys;
  readonly records: Records;
  readonly #positions: Positions;

  constructor(store: CheckpointStore, positions: Positions, request: AdminRequest) {
    this.id = request.id;
    this.keys = keysOf(positions.scope, request.id);
    this.records = new Records(store, request);
    this.#positions = positions;
  }

  /** The root, or its tombstone, or neither. */
  async readRoot(): Promise<{ root?: Stored<Root>; tombstone?: Stored<Tombstone> }> {
    const found = await this.records.read<Root | Tombstone>(this.keys.root, (value) =>
      'forgotten' in value ? TOMBSTONE : ROOT,
    );
    if (!found) return {};
    const { value } = found;
    if ('forgotten' in value) return { tombstone: { ...found, value } };
    const { start, origin = start, handled = [] } = value;
    for (const position of new Set([start, origin, ...handled.flat()])) this.#checkPosition(found.key, position);
    return { root: { ...found, value } };
  }

  async readCheckpoint(partition: number): Promise<Stored<Checkpoint> | undefined> {
    const found = await this.records.read(this.keys.checkpoint(partition), CHECKPOINT);
    if (found?.value.position !== undefined) this.#checkPosition(found.key, found.value.position);
    return found;
  }

  readCheckpoints(layout: Pick<Root, 'partitions'>): Promise<(Checkpoint | undefined)[]> {
    return this.eachPartition(layout, async (index) => (await this.readCheckpoint(index))?.value);
  }

  /** All that are stored, for when no root says how many there are. */
  async findCheckpoints(): Promise<{ index: number; checkpoint: Checkpoint }[]> {
    const listed = partitionsAmong(await this.records.store.listKeys(`${this.keys.prefix}checkpoint/`));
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

  /** Ends a transaction that the checkpoint's owner may have left open, on which a write to it would wait. */
  async dislodge(checkpoint: Stored<Checkpoint> | undefined): Promise<void> {
    if (checkpoint?.value.transactional) await this.records.store.endTransactions(checkpoint.key);
  }

  writeRoot(root: Root, previous: Revision | undefined): Promise<Stored<Root> | undefined> {
    return this.records.write(this.keys.root, ROOT, root, previous);
  }

  writeTombstone(tombstone: Tombstone, previous: Revision | undefined): Promise<Stored<Tombstone> | undefined> {
    return this.records.write(this.keys.root, TOMBSTONE, tombstone, previous);
  }

  /** Changes the given fields, and keeps those that this release does not know. */
  writeCheckpoint(
    partition: number,
    fields: Checkpoint,
    previous: Stored<Checkpoint> | undefined,
  ): Promise<Stored<Checkpoint> | undefined> {
    return this.records.write(this.keys.checkpoint(partition), CHECKPOINT, { ...previous?.value, ...fields }, previous);
  }

  #checkPosition(key: string, position: Position): void {
    try {
      this.#positions.timeOf(position);
    } catch (error) {
      if (!isTailraceError(error, 'INVALID_OPTIONS')) throw error;
      throw corruptRecord(key, 'its position is damaged, or was written by a newer release', error);
    }
  }
}
