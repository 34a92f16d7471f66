import type { BlockingModel, DeliveryOptions } from '@tailrace/blocking';
import { TailraceError, type Duration, type SnapshotProgress, type SubscriptionOptions } from '@tailrace/core';
import { checkKeys } from '@tailrace/core/internal';

/** What `createTailrace` or `blockingModel` returns. */
export type Host = Pick<BlockingModel, 'subscribe' | 'admin' | 'status' | 'capability'>;

/**
 * The driver's `Collection` or `Db`. It is described by its shape, so that one from another copy of the driver fits.
 */
export type Target =
  | { readonly collectionName: string; bulkWrite(...args: never[]): unknown }
  | { readonly databaseName: string; collection(...args: never[]): unknown };

export interface PairOptions {
  /** The source, in the database that Tailrace watches. */
  readonly collection: string;
  /** A collection, or a database in which the copy has the source's name. */
  readonly to: Target;
}

export interface MirrorOptions
  extends
    PairOptions,
    Pick<SubscriptionOptions, 'id' | 'snapshot' | 'onDrop' | 'onHistoryLost'>,
    Pick<DeliveryOptions, 'batch' | 'retry'> {
  /** `'latest'` by default. */
  readonly images?: 'latest' | 'exact' | undefined;
  /** Builds the source's indexes on the target after each scan, and when the mirror starts. `false` by default. */
  readonly indexes?: boolean | undefined;
}

export interface CompareOptions {
  readonly signal?: AbortSignal | undefined;
  /** Called after each page. `rows` and `total` count the documents of both sides. */
  readonly onProgress?: ((progress: SnapshotProgress) => void) | undefined;
  /** How long to wait for a mirror that makes no progress, or for an overloaded server. `'45s'` by default. */
  readonly patience?: Duration | undefined;
}

export interface VerifyOptions extends PairOptions, CompareOptions {
  /** The mirror to wait for. Without it, a write that has not been copied yet is a difference. */
  readonly id?: string | undefined;
}

export const PAIR_OPTIONS = ['id', 'collection', 'to'];
const MIRROR_OPTIONS = [...PAIR_OPTIONS, 'images', 'indexes', 'snapshot', 'onDrop', 'onHistoryLost', 'batch', 'retry'];

export function checkMirrorKeys(options: MirrorOptions): void {
  // The core advises this option when an id is given another collection, so the refusal names what works here.
  if (Object.hasOwn(options ?? {}, 'onRedefine')) {
    const message =
      'mirror takes no onRedefine, since it copies one whole collection, and a backfill would leave the rows of the ' +
      'earlier one in the target. To copy another collection, use a new id.';
    throw new TailraceError('INVALID_OPTIONS', message);
  }
  checkKeys('mirror', options, MIRROR_OPTIONS);
}
