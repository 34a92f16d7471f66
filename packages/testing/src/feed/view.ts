import { isRegExp } from 'node:util/types';
import type {
  Change,
  ChangeType,
  Definition,
  Document,
  FeedSource,
  Images,
  Position,
  ResumePoint,
} from '@tailrace/core';
import { compileFilter, type CompiledFilter } from '@tailrace/filter';
import { buildChange, eventIdOf } from '../values/build-change.js';
import { copy } from '../values/copy.js';
import { sortKey } from '../values/sort-key.js';
import { buildWithOriginal } from './codec.js';
import { needsServer } from './failures.js';
import { whereOf, writeFilterOf, type Where, type WriteFilter } from './filter.js';
import type { Namespace, Write } from './history.js';
import { partitionFilterOf, wasDropHandled, type PartitionFilter } from './partition.js';
import { timeOfToken, type Token } from './position.js';

/**
 * What one partition sees of the writes and the documents. The constructor throws for a filter that is known to need a
 * server.
 */
export class PartitionView {
  readonly #definition: Definition;
  readonly #resumePoint: ResumePoint;
  readonly #home: string;
  readonly #images: Images;
  readonly #filter: CompiledFilter;
  readonly #where: Where | undefined;
  readonly #classify: WriteFilter;
  readonly #isInPartition: PartitionFilter;

  constructor(definition: Definition, resumePoint: ResumePoint, home: string) {
    this.#home = home;
    this.#definition = definition;
    this.#resumePoint = resumePoint;
    this.#images = definition.images === 'auto' ? 'latest' : definition.images;
    this.#filter = compileFilter(definition.filter, { images: this.#images });
    if (definition.filter.pipeline?.length) throw needsServer('filter.pipeline');
    this.#where = whereOf(definition.filter);
    this.#classify = writeFilterOf(definition.filter, this.#where, this.#images);
    this.#isInPartition = partitionFilterOf(definition, resumePoint);
  }

  watches(namespace: Namespace): boolean {
    return watches(this.#definition.source, namespace, this.#home);
  }

  seesDrop(namespace: Namespace, position: Position): boolean {
    return this.watches(namespace) && !wasDropHandled(this.#resumePoint, position);
  }

  change(write: Write, token: Token, position: Position): Change | undefined {
    if (!this.watches(write) || !this.#isInPartition((write.after ?? write.before)!, position)) return undefined;
    const image = this.#imageOf(write);
    const type = this.#classify(write, image);
    return type && this.#build(type, write, image, { version: token, position, eventId: eventIdOf(position) });
  }

  hasRow(document: Document): boolean {
    return this.#isInPartition(document) && (this.#where?.matches(document) ?? true);
  }

  /** `scan` names the snapshot or the backfill. The `version` begins with the token of the row's time. */
  row(
    { database, collection }: Namespace,
    document: Document,
    { scan, version }: { scan: string; version: string },
    position: Position,
  ): Change {
    const eventId = eventIdOf(scan, database, collection, sortKey(document._id));
    return this.#build('snapshot', { database, collection, id: document._id }, document, {
      version,
      position,
      eventId,
    });
  }

  #imageOf({ type, after, lookUp }: Write): Document | undefined {
    if (type !== 'update' || this.#images === 'exact') return after;
    return this.#images === 'latest' ? lookUp() : undefined;
  }

  #build(
    type: ChangeType,
    { database, collection, id, before, update }: Pick<Write, keyof Namespace | 'id' | 'before' | 'update'>,
    image: Document | undefined,
    { version, position, eventId }: { version: Token; position: Position; eventId: string },
  ): Change {
    return buildWithOriginal(() =>
      buildChange({
        type,
        isGone: this.#images === 'latest' && !image,
        documentKey: { _id: copy(id) },
        database,
        collection,
        document: image && this.#project(image),
        before: before && this.#filter.needsPreImage ? this.#project(before) : undefined,
        update: update && this.#filter.projectUpdate(copy(update)),
        time: timeOfToken(version),
        position,
        version,
        eventId,
      }),
    );
  }

  /**
   * Projects a document by treating it as an update that sets each of its fields, since the filter can project only
   * updates locally.
   */
  #project(document: Document): Document {
    if (this.#definition.filter.project && Object.keys(document).some((name) => name.includes('.'))) {
      throw needsServer('filter.project on a field with a dot in its name');
    }
    const update = { updatedFields: copy(document), removedFields: [], truncatedArrays: [] };
    return this.#filter.projectUpdate(update).updatedFields;
  }
}

export function watches(source: FeedSource, { database, collection }: Namespace, home: string): boolean {
  const isExcluded =
    (database === home && source.exclude?.includes(collection)) ||
    source.excludeNamespaces?.some((each) => each.database === database && each.collection === collection);
  if (isExcluded || collection.startsWith('system.')) return false;
  return selects(source.database ?? home, database) && selects(source.collection, collection);
}

export function selects(names: FeedSource['collection'], name: string): boolean {
  // Unlike `test`, `search` keeps no state in a pattern with the flag "g".
  return isRegExp(names) ? name.search(names) >= 0 : [names].flat().includes(name);
}
