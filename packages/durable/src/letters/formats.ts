import { createHash } from 'node:crypto';
import type { Change, LetterAction, StoredError } from '@tailrace/core';
import { field, type RecordFormat } from '@tailrace/core/internal';

/** What an owner must know of a dead letter without reading it. */
export interface Tag {
  readonly id: string;
  /** On a sharded collection it includes the shard key, unless the subscription has `keyBy`. */
  readonly key: string;
  /** The key whose order it keeps, which has no shard key. An earlier release stored none. */
  readonly orderKey?: string;
  /** It got its `orderKey` after it was parked. */
  readonly regrouped?: true;
  /** The beginning of the change's, which holds its time. */
  readonly version: string;
  /** The generation in which reading last began anew. Versions compare only within one. */
  readonly epoch: number;
  /** It waits for a request. Without this, it only waits for the letters before it. */
  readonly failed?: true;
  /** The names of the retries that it has failed, so that a restart does not carry them out again. */
  readonly answered?: readonly string[];
}

/** Never rewritten, so that whoever has read a checkpoint sees the letters as they were then. */
export interface Page {
  readonly tags: readonly Tag[];
}

export interface Letter {
  /** The codec's text. */
  readonly change: string;
  readonly error?: StoredError;
  readonly attempts: number;
  readonly parkedAt: number;
}

export interface Request {
  readonly name: string;
  readonly action: LetterAction;
  readonly letters: readonly string[];
}

const LAST_DATE_MS = 8.64e15;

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
    parkedAt: field.between(0, LAST_DATE_MS),
  },
};

export const REQUESTS: RecordFormat<{ requests: readonly Request[] }> = {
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
/** The text of a key that names a field beside the `_id`, or a hash, which may stand for one. */
const MAY_HAVE_SHARD_KEY = /^#|\$".*":/s;

export function orderKeyOf({ orderKey, key }: Tag): string {
  return orderKey ?? key;
}

/** Whether only the letter itself can tell which key it holds back. */
export function needsRegrouping({ orderKey, key }: Tag): boolean {
  return orderKey === undefined && MAY_HAVE_SHARD_KEY.test(key);
}

export function versionOf(change: Change): string {
  return change.version.slice(0, VERSION_LENGTH);
}

/** The same on every delivery, so that a replay finds its letter. Only the rows of a snapshot share a version. */
export function letterIdOf(change: Change, epoch: number, documentKey: Uint8Array | string): string {
  const hash = createHash('sha256').update(JSON.stringify([epoch, change.version, change.collection]));
  return hash.update(documentKey).digest('hex').slice(0, 20);
}
