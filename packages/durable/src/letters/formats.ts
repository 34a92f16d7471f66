import { createHash } from 'node:crypto';
import type { Change, LetterAction, StoredError } from '@tailrace/core';
import { field, type RecordFormat } from '@tailrace/core/internal';

/** A dead letter's entry in a page. It holds what the owner must know without reading the letter itself. */
export interface LetterEntry {
  readonly id: string;
  /**
   * The key that an earlier release orders by. On a sharded collection it includes the shard key, unless the
   * subscription has `keyBy`.
   */
  readonly key: string;
  /**
   * The key whose changes stay in order behind this letter. It has no shard key. An earlier release did not store it.
   */
  readonly orderKey?: string;
  /** Set if an earlier release parked the letter, and `orderKey` was added later. */
  readonly regrouped?: true;
  /** The beginning of the change's `version`, which includes its cluster time. */
  readonly version: string;
  /** The `resetGenerationOf` the root when the letter was parked. Versions are comparable only within one epoch. */
  readonly epoch: number;
  /**
   * Set if the handler has failed on it, so that it waits for a retry or a discard. Otherwise it only waits for its
   * key's earlier letters.
   */
  readonly failed?: true;
  /**
   * The names of the retry requests for which it was delivered and failed again. A restart must not carry those out a
   * second time.
   */
  readonly answered?: readonly string[];
}

/**
 * A list of entries, stored as `tags`. A page is never rewritten, so whoever has read a checkpoint sees the letters as
 * they were then.
 */
export interface Page {
  readonly tags: readonly LetterEntry[];
}

export interface Letter {
  /** The change, as `Codec.encode` wrote it. */
  readonly change: string;
  readonly error?: StoredError;
  readonly attempts: number;
  readonly parkedAt: number;
}

/** A user's request to retry or discard some letters. It is stored until their owners have carried it out. */
export interface LetterRequest {
  readonly name: string;
  readonly action: LetterAction;
  readonly letters: readonly string[];
}

export const PAGE: RecordFormat<Page> = {
  version: 1,
  fields: {
    tags: field.list(
      field.object({
        id: field.text,
        key: field.text,
        orderKey: field.optional(field.text),
        version: field.text,
        epoch: field.count,
        answered: field.optional(field.list(field.text)),
      }),
    ),
  },
};

export const LETTER: RecordFormat<Letter> = {
  version: 1,
  fields: {
    change: field.text,
    error: field.optional(field.object({ message: (value) => typeof value === 'string' })),
    attempts: field.count,
    parkedAt: field.time,
  },
};

export const REQUESTS: RecordFormat<{ requests: readonly LetterRequest[] }> = {
  version: 1,
  fields: {
    requests: field.list(
      field.object({
        name: field.text,
        action: (value) => value === 'retry' || value === 'discard',
        letters: field.list(field.text),
      }),
    ),
  },
};

const VERSION_LENGTH = 64;
/** Matches a key that has a field besides `_id`, or a hashed key, which may hide such a field. */
const MAY_HAVE_SHARD_KEY = /^#|\$".*":/s;

export function orderKeyOf({ orderKey, key }: LetterEntry): string {
  return orderKey ?? key;
}

/**
 * Whether the entry has no `orderKey` and its `key` may include a shard key, so that the letter must be read to find
 * its order key.
 */
export function needsRegrouping({ orderKey, key }: LetterEntry): boolean {
  return orderKey === undefined && MAY_HAVE_SHARD_KEY.test(key);
}

export function versionOf(change: Change): string {
  return change.version.slice(0, VERSION_LENGTH);
}

/**
 * A change gets the same id on every delivery, so that a replay finds its letter. `documentKey` is needed only for a
 * snapshot's rows, which all share one version. The database counts unless it is `home`, the feed's own.
 */
export function letterIdOf(
  change: Change,
  resetGeneration: number,
  documentKey: Uint8Array | string,
  home: string,
): string {
  const { version, collection, database = home } = change;
  const parts = [resetGeneration, version, collection, ...(database === home ? [] : [database])];
  const hash = createHash('sha256').update(JSON.stringify(parts));
  return hash.update(documentKey).digest('hex').slice(0, 20);
}
