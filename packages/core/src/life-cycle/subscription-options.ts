import { isDate, isRegExp } from 'node:util/types';
import type { Definition, FeedSource, GapPolicy, RedefinePolicy, SnapshotSettings } from '../contracts/definition.js';
import type { FeedRequest } from '../contracts/feed.js';
import type { Filter, Images } from '../contracts/filter.js';
import type { ResumeToken, Start } from '../contracts/position.js';
import { TailraceError } from '../errors/tailrace-error.js';
import { checkChoice, checkCount, checkKeys, invalidOption } from '../options/check.js';
import { checkDatabases } from '../options/database.js';

/** The options of `subscribe` that say what to read. Each model adds how to deliver it. */
export interface SubscriptionOptions {
  /** Names the stored position. Any text up to 200 characters. */
  readonly id: string;
  /** The database of the collections, or several. By default it is Tailrace's own, where the positions always stay. */
  readonly database?: FeedSource['database'];
  readonly collection: FeedSource['collection'];
  readonly filter?: Filter | undefined;
  /** Used only when nothing is stored. `'now'` by default, and `'stored'` refuses to begin then. */
  readonly start?: Start | ResumeToken | undefined;
  readonly images?: Images | 'auto' | undefined;
  readonly onHistoryLost?: GapPolicy | undefined;
  /** What to do when a watched collection is dropped or renamed. */
  readonly onDrop?: GapPolicy | undefined;
  /** What to do when the collections, the databases or the filter differ from the stored ones. */
  readonly onRedefine?: RedefinePolicy | undefined;
  /**
   * Text that stands for what the handler makes of the changes, such as `'v2'`. Another one is a new definition, to which
   * every document is new. It needs `onRedefine`.
   */
  readonly fingerprint?: string | undefined;
  /** `{ mode: 'first', readFrom: 'primary', pageSize: 2000 }` by default. Backfills use the last two as well. */
  readonly snapshot?: Partial<SnapshotSettings> | undefined;
  /** How many partitions the processes with this id share between them. Used only when nothing is stored. */
  readonly partitions?: number | undefined;
  /** The path of a field that never changes. Changes with one value of it stay in one partition, and so in order. */
  readonly keyBy?: string | undefined;
  /** `false`: nothing is stored, and every process gets every change. */
  readonly durable?: boolean | undefined;
  /** `'own'`: each partition has a cursor to itself. `'shared'` by default. */
  readonly cursor?: 'shared' | 'own' | undefined;
}

export const SUBSCRIPTION_OPTIONS = [
  'id',
  'database',
  'collection',
  'filter',
  'start',
  'images',
  'onHistoryLost',
  'onDrop',
  'onRedefine',
  'fingerprint',
  'snapshot',
  'partitions',
  'keyBy',
  'durable',
  'cursor',
] as const satisfies readonly (keyof SubscriptionOptions)[];

const LONGEST_ID = 200;
const LARGEST_PAGE = 1_000_000;
export const MOST_PARTITIONS = 1024;
const FIELD_PATH = /^[^$.][^.]*(\.[^$.][^.]*)*$/;
const GAP_POLICIES = ['fail', 'skip', 'snapshot'] as const;

/** Checks the options, and fills in their defaults. */
export function parseDefinition(options: SubscriptionOptions): Definition {
  const count = checkPartitions('partitions', options.partitions ?? 1);
  if (count > 1 && options.durable === false) {
    throw invalidOption('partitions', '1 with durable: false, where every process gets every change', count);
  }
  const start = checkStart('start', options.start ?? 'now');
  if (start === 'stored' && options.durable === false) {
    throw invalidOption('start', "'now', 'snapshot', a Date or a position, since durable: false stores nothing", start);
  }
  const { onRedefine } = options;
  if (onRedefine !== undefined && options.durable === false) {
    throw invalidOption('onRedefine', 'left out, since durable: false stores no definition', onRedefine);
  }
  const { fingerprint } = options;
  if (fingerprint !== undefined) {
    const isText = typeof fingerprint === 'string' && fingerprint !== '' && fingerprint.length <= LONGEST_ID;
    if (!isText) throw invalidOption('fingerprint', `text of 1 to ${LONGEST_ID} characters`, fingerprint);
    if (!onRedefine) throw invalidOption('onRedefine', "'backfill' or 'continue' with a fingerprint", onRedefine);
  }
  return {
    id: checkId(options.id),
    source: {
      ...(options.database !== undefined && { database: checkDatabases(options.database) }),
      collection: checkCollection(options.collection),
    },
    filter: options.filter ?? {},
    start,
    images: checkChoice('images', options.images ?? 'auto', ['auto', 'exact', 'latest', 'none']),
    onHistoryLost: checkChoice('onHistoryLost', options.onHistoryLost ?? 'fail', GAP_POLICIES),
    onDrop: checkChoice('onDrop', options.onDrop ?? 'fail', GAP_POLICIES),
    ...(onRedefine !== undefined && { onRedefine: checkChoice('onRedefine', onRedefine, ['continue', 'backfill']) }),
    ...(fingerprint !== undefined && { fingerprint }),
    snapshot: snapshotSettingsOf(options.snapshot ?? {}),
    durable: checkChoice('durable', options.durable ?? true, [true, false]),
    partitions: count,
    keyBy: checkKeyBy(options.keyBy),
    ...(options.cursor !== undefined && { cursor: checkChoice('cursor', options.cursor, ['shared', 'own']) }),
  };
}

/** The same as a request that lacks only its signals and `notify`. */
export function definitionOf(options: SubscriptionOptions): Omit<FeedRequest, 'draining' | 'signal' | 'notify'> {
  const { partitions, ...definition } = parseDefinition(options);
  return { ...definition, partition: { index: 0, count: partitions }, fence: 0 };
}

function snapshotSettingsOf(options: Partial<SnapshotSettings>): SnapshotSettings {
  checkKeys('snapshot', options, ['mode', 'readFrom', 'pageSize']);
  const pageSize = checkCount('snapshot.pageSize', options.pageSize ?? 2000);
  if (pageSize > LARGEST_PAGE) throw invalidOption('snapshot.pageSize', `at most ${LARGEST_PAGE}`, pageSize);
  return {
    readFrom: checkChoice('snapshot.readFrom', options.readFrom ?? 'primary', ['primary', 'secondaries']),
    pageSize,
    ...(options.mode !== undefined && { mode: checkChoice('snapshot.mode', options.mode, ['first', 'interleaved']) }),
  };
}

export function checkPartitions(name: string, count: unknown): number {
  if (checkCount(name, count) <= MOST_PARTITIONS) return count as number;
  throw invalidOption(name, `at most ${MOST_PARTITIONS}`, count);
}

function checkKeyBy(path: unknown): string | undefined {
  if (path === undefined) return undefined;
  if (typeof path === 'string' && path.length <= LONGEST_ID && FIELD_PATH.test(path) && !path.includes('\0'))
    return path;
  throw invalidOption('keyBy', "the path of a field, such as 'customer.id'", path);
}

export function checkId(id: unknown): string {
  const fits = (text: string) => text.length <= 2 * LONGEST_ID && Array.from(text).length <= LONGEST_ID;
  if (typeof id === 'string' && id !== '' && fits(id)) return id;
  throw invalidOption('id', `text of 1 to ${LONGEST_ID} characters`, id);
}

export function checkStart(name: string, start: unknown): Start {
  // A position that was kept in a file often comes back with a line end.
  if (typeof start === 'string' && start.trim() !== '') return start.trim();
  if (isDate(start) && !Number.isNaN(start.getTime())) return start;
  const data = (start as Partial<ResumeToken> | null | undefined)?._data;
  if (typeof data === 'string' && /^[0-9a-f]+$/i.test(data)) return data;
  throw invalidOption(name, "'now', 'snapshot', a valid Date, a position or a resume token", start);
}

export function checkCollection(collection: unknown): FeedSource['collection'] {
  const isName = (name: unknown): name is string => typeof name === 'string' && name !== '';
  if (isName(collection) || isRegExp(collection)) return collection;
  if (Array.isArray(collection) && collection.length > 0 && collection.every(isName)) return [...collection];
  if (typeof collection === 'function' && 'modelName' in collection) {
    const advice = 'Use fromModel(Model).subscribe(tailrace, options) from @tailrace/mongoose.';
    throw new TailraceError('INVALID_OPTIONS', `collection must be a name, but is a Mongoose model. ${advice}`);
  }
  throw invalidOption('collection', 'a name, a list of names or a RegExp', collection);
}
