import { TailraceError } from '@tailrace/core';
import type { Definition, Document, Images, Partition, Position, ResumePoint } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { SOURCE_NOTE } from '@tailrace/filter';
import { comparePositions } from '../position/position.js';
import type { Token } from '../position/token.js';

/**
 * Identifies the changes that one partition must deliver: its own, except those that were handled before a repartition.
 */
export type PartitionShare = Pick<ResumePoint, 'partition' | 'handled'>;

/** An expression for which of `count` partitions a key is in. Equal numbers of different BSON types hash alike. */
function partitionOf(key: unknown, count: number): Document {
  return { $abs: { $mod: [{ $toHashedIndexKey: { $ifNull: [key, null] } }, count] } };
}

/** A document key holds a shard key's field under its whole dotted path, which only `$getField` can read. */
const inDocumentKey = (path: string) => ({ $getField: { field: { $literal: path }, input: '$documentKey' } });

/**
 * An expression for an event's partition key. The default is `_id` and not the whole document key, because a document
 * that moves between shards changes the rest of its key, and its changes must stay in order.
 */
function keyOfEvent(keyBy = '_id', images: Images = 'exact'): unknown {
  if (isInId(keyBy)) return `$documentKey.${keyBy}`;
  const ofImage = `$fullDocument.${keyBy}`;
  // An update's latest image is not used. Each partition looks it up at a different time, so each could conclude that
  // the update belongs to another.
  const ofExactImage = images === 'exact' ? ofImage : { $cond: [{ $eq: ['$operationType', 'update'] }, null, ofImage] };
  return { $ifNull: [inDocumentKey(keyBy), ofExactImage, `$fullDocumentBeforeChange.${keyBy}`] };
}

/** An expression for the partition of a change event. */
export function partitionOfEvent(keyBy: string | undefined, count: number, images?: Images): Document {
  return { $toInt: partitionOf(keyOfEvent(keyBy, images), count) };
}

export const isInId = (path: string) => path === '_id' || path.startsWith('_id.');

/**
 * Returns the `keyBy` field if the subscription wants updates or deletes, and they can have that field only through the
 * shard key.
 */
function keyFromShardKey({ keyBy, filter }: Definition, images: Images): string | undefined {
  const onlyInserts = filter.operations?.every((type) => type === 'insert' || type === 'snapshot');
  return keyBy === undefined || isInId(keyBy) || onlyInserts || images === 'exact' ? undefined : keyBy;
}

/** How a subscription's events are divided. The server hashes each key, and notes the results on the event. */
export class Partitioning {
  readonly count: number;
  /** The `keyBy` field, if an update or a delete has it only in its document key. */
  readonly keyFromShardKey: string | undefined;
  /** Equal for subscriptions that put each event in the same partition. */
  readonly name: string;
  /** The expressions for an event's partition now and before each repartition, by names that no other expression has. */
  readonly notes: Document;
  /** How far the old partitions had come, for each repartition that may still be ahead. */
  readonly handled: readonly (readonly Position[])[];
  readonly #suffix: string;

  constructor(definition: Definition, { partition: { count }, handled = [] }: PartitionShare, images: Images) {
    const { keyBy = '_id' } = definition;
    this.count = count;
    this.keyFromShardKey = keyFromShardKey(definition, images);
    this.handled = handled;
    this.#suffix = `${images === 'exact' ? 'e' : 'l'}${Buffer.from(keyBy).toString('base64url')}`;
    this.name = this.#nameOf(count);
    const counts = [...handled.map(({ length }) => length), ...(count > 1 ? [count] : [])];
    this.notes = Object.fromEntries(counts.map((each) => [this.#nameOf(each), partitionOfEvent(keyBy, each, images)]));
  }

  /**
   * A query for the events of these partitions. Every partition gets a change that lacks its key, since none may move
   * past a change that might be its own.
   */
  queryFor(indexes: readonly number[]): Document {
    if (indexes.length === this.count) return {};
    const field = this.keyFromShardKey;
    return { $or: [{ $expr: { $in: [this.notes[this.name], indexes] } }, ...(field ? [withoutKey(field)] : [])] };
  }

  /**
   * The stages for a stream of one partition, which also gets every drop. They go before the filter's stages, which may
   * remove the key.
   */
  stagesFor(index: number): Document[] {
    const match = { $match: { $or: [{ documentKey: { $exists: false } }, this.queryFor([index])] } };
    const isNoted = this.handled.length > 0 || this.keyFromShardKey !== undefined;
    return [...(this.count > 1 ? [match] : []), ...(isNoted ? noteStages(this.notes) : [])];
  }

  /** The partition that must deliver a change, by the server's note. */
  partitionOf(event: Document): number {
    return this.count === 1 ? 0 : event[SOURCE_NOTE][this.name];
  }

  /**
   * Whether the event was handled before a repartition. A change must have been passed by its own partition, and a drop
   * by all.
   */
  wasHandled(event: Document, prefix: string, token: Token): boolean {
    if (this.handled.length === 0) return false;
    const covers = (reached: Position | undefined) =>
      reached !== undefined && comparePositions(prefix + token, reached) <= 0;
    return this.handled.some((positions) =>
      event.documentKey
        ? covers(positions[event[SOURCE_NOTE][this.#nameOf(positions.length)]])
        : positions.every(covers),
    );
  }

  #nameOf(count: number): string {
    return `p${count}${this.#suffix}`;
  }
}

export function noteStages(notes: Document): Document[] {
  return Object.keys(notes).length > 0 ? [{ $set: { [SOURCE_NOTE]: notes } }] : [];
}

function withoutKey(field: string): Document {
  const isMissing = { $eq: [{ $type: inDocumentKey(field) }, 'missing'] };
  return { operationType: { $in: ['update', 'delete'] }, $expr: isMissing };
}

/** The stages that select the same partition's documents in a scan. */
export function partitionStagesOfScan({ keyBy = '_id' }: Definition, partition: Partition): Document[] {
  if (partition.count === 1) return [];
  return [{ $match: { $expr: { $eq: [partitionOf(`$${keyBy}`, partition.count), partition.index] } } }];
}

/** Refuses a `keyBy` field that some changes would lack, since they would go to the wrong partition. */
export function checkKeyBy(definition: Definition, images: Images, inEveryShardKey: boolean): void {
  const keyBy = keyFromShardKey(definition, images);
  if (keyBy === undefined || inEveryShardKey) return;
  throw new TailraceError(
    'INVALID_OPTIONS',
    `keyBy needs ${quote(keyBy)} in every change, and a delete has only the document key. Enable ` +
      "changeStreamPreAndPostImages and use images: 'exact', or take only inserts, or choose a field of the document key.",
  );
}
