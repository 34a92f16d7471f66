import { isRegExp } from 'node:util/types';
import { TailraceError, type Document, type FeedSource } from '@tailrace/core';
import { invalidOption, quote } from '@tailrace/core/internal';
import type { Collection, Db } from 'mongodb';

/** The collections that a subscription watches. */
export interface Selection {
  /** Absent for a pattern. */
  readonly names: readonly string[] | undefined;
  /** The one collection, if the stream can be opened on it and not on the database. */
  readonly only: string | undefined;
  /**
   * Stages that keep the server from sending other collections' events. They may pass too many, for example under a
   * collation, so `has` decides.
   */
  readonly stages: readonly Document[];
  has(collection: string): boolean;
}

/**
 * Patterns that mean the same to JavaScript and to the server's PCRE. Any other pattern is matched only in this
 * process.
 */
const PORTABLE = /^(?:[\w^$.*+?|()[\]{},:-]|\\[dw.])*$/;
const NOT_PORTABLE = /\[\^?\]|\[[:.]|\(\?[^:]|\{,/;

/**
 * Temporary collections that the server fills and then renames: for `$out` and `mapReduce`, for a rename from another
 * database, and for `convertToCapped`. Those of a resharding begin with `system.`.
 */
const TEMPORARY = /^tmp(?:\.agg_out\.[0-9a-f-]{36}$|[0-9A-Za-z]{5}\.(?:renameCollection$|convertToCapped\.))/;

export function selectionOf({ collection, exclude = [] }: FeedSource): Selection {
  if (isRegExp(collection)) return byPattern(collection, exclude);

  const names = [...new Set([collection].flat())].filter((name) => !exclude.includes(name));
  if (names.length === 0) throw invalidOption('collection', "another than the store's own", collection);
  for (const name of names) {
    if (name.includes('$') || name.includes('\0')) throw invalidOption('collection', 'a name without "$" or NUL', name);
    if (name.startsWith('system.')) {
      throw new TailraceError('UNSUPPORTED_SOURCE', `${quote(name)} is internal. Watch an ordinary collection.`);
    }
  }
  const only = names.length === 1 ? names[0] : undefined;
  const set = new Set(names);
  return { names, only, stages: only === undefined ? [matchNames({ $in: names })] : [], has: (name) => set.has(name) };
}

/** What to open the stream on. */
export function targetOf(db: Db, { only }: Selection): Db | Collection {
  return only === undefined ? db : db.collection(only);
}

function byPattern({ source, flags }: RegExp, exclude: readonly string[]): Selection {
  // With "g" or "y", a test would depend on the one before it.
  const pattern = new RegExp(source, flags.replace(/[dgy]/g, ''));
  const portable = PORTABLE.test(source) && !NOT_PORTABLE.test(source) && ['', 'i'].includes(pattern.flags);
  const excluded = exclude.map((name) => name.replace(/[!-/:-@[-^`{-~]/g, '\\$&'));
  const hidden = [TEMPORARY.source, ...excluded.map((name) => `^${name}\\z`)].join('|');
  const condition = {
    ...(portable ? { $regex: source, $options: pattern.flags } : { $exists: true }),
    $not: { $regex: hidden },
  };
  return {
    names: undefined,
    only: undefined,
    stages: [matchNames(condition)],
    has: (name) =>
      pattern.test(name) && !exclude.includes(name) && !name.startsWith('system.') && !TEMPORARY.test(name),
  };
}

function matchNames(condition: Document): Document {
  return { $match: { $or: [{ 'ns.coll': condition }, { 'to.coll': condition }, { operationType: 'invalidate' }] } };
}
