import { isRegExp } from 'node:util/types';
import { TailraceError, type BackfillOptions, type Document, type FeedSource, type PageSource } from '@tailrace/core';
import { invalidOption, messageOf, nearNames, quote, readAll } from '@tailrace/core/internal';
import { checkBackfillQuery } from '@tailrace/filter/internal';
import type { Db } from 'mongodb';
import { bsonOf } from '../bson/library.js';
import { convertBson, withOwnFilter } from '../bson/own-value.js';
import type { Namespace } from '../server/catalog.js';
import { failureKindOf, fatalError, foreignValueError } from '../server/failure.js';
import { READ } from '../server/read-options.js';
import { readOrFail } from '../server/retry.js';
import { selectionOf } from '../server/selection.js';
import { readHead, readSourceInfo } from '../server/source-info.js';
import { databaseOf } from '../server/target.js';
import type { FeedCursors } from '../sharing/feed-cursors.js';
import { encodeQuery, narrowingOf, sourceToList } from './narrowing.js';
import { MongoPageReader } from './page-reader.js';

export function pageSourceOf(cursors: FeedCursors): PageSource {
  const { db, watchdog } = cursors;
  const home = db.databaseName;
  const bson = bsonOf(db);

  function encode(document: Document): string {
    try {
      return encodeQuery(convertBson(document, bson), bson);
    } catch (cause) {
      const message = `The driver cannot send the filter: ${messageOf(cause)}`;
      throw foreignValueError(cause) ?? new TailraceError('INVALID_OPTIONS', message, { cause });
    }
  }

  return {
    encode,
    open: (request, rows) => new MongoPageReader(cursors, withOwnFilter(request, bson), rows),

    async prepare(request, options) {
      const { id, source } = request;
      const { where, ids, ...names } = options;
      checkBackfillQuery(where, ids);
      checkDatabases(id, source, home, options);
      const only = { ...names, where: where && encode(where), ids: ids && encode({ ids }) };
      const narrow = narrowingOf({ only }, home, bson);

      async function check(signal: AbortSignal) {
        const { collections } = await readSourceInfo(db, sourceToList(source, only, home), signal);
        const wanted = collections.filter((each) => narrow(each));
        checkExistence(id, collections, wanted, options);
        if (where && wanted[0]) await checkOnServer(db, wanted[0], convertBson(where, bson), signal);
        return readHead(db, source, signal);
      }
      return {
        only,
        notBefore: await readOrFail(watchdog, request, check, (error) => fatalError(error, home, request)),
      };
    },
  };
}

const listOf = (names: FeedSource['database']) => (names === undefined || isRegExp(names) ? [] : [names].flat());

function checkDatabases(id: string, source: FeedSource, home: string, { database }: BackfillOptions): void {
  const selection = selectionOf(source, home);
  const stray = listOf(database).find((name) => !selection.has(name));
  if (stray === undefined) return;
  throw invalidOption('database', `one that ${quote(id)} watches, which is ${quote(source.database ?? home)}`, stray);
}

/** A name that selects nothing is a mistake, which would otherwise look like a backfill that is done. */
function checkExistence(
  id: string,
  watched: readonly Namespace[],
  wanted: readonly Namespace[],
  { database, collection }: BackfillOptions,
): void {
  const refuse = (problem: string) => new TailraceError('INVALID_OPTIONS', `${quote(id)} watches no ${problem}`);
  const name = listOf(collection).find((name) => !wanted.some((each) => each.name === name));
  if (name !== undefined) {
    const [near] = nearNames(name, new Set(watched.map((each) => each.name)));
    const advice = near === undefined ? 'Check the name, and that it exists.' : `Did you mean ${quote(near)}?`;
    throw refuse(`collection ${quote(name)}${database === undefined ? '' : ` in ${quote(database)}`}. ${advice}`);
  }
  const empty = listOf(database).find((name) => !wanted.some((each) => each.database === name));
  if (empty !== undefined) throw refuse(`such collection in the database ${quote(empty)}. Check the name.`);
  const pattern = [collection, database].find(isRegExp);
  if (pattern && wanted.length === 0) throw refuse(`collection that ${quote(pattern)} selects. Check the pattern.`);
}

/** Only the server can check an `$expr`, a `$jsonSchema` or a pattern. */
async function checkOnServer(db: Db, collection: Namespace, where: Document, signal: AbortSignal): Promise<void> {
  const pipeline = [{ $limit: 1 }, { $match: where }, { $project: { _id: 1 } }];
  try {
    const options = { ...READ, raw: true, signal };
    await readAll(databaseOf(db, collection).collection(collection.name).aggregate(pipeline, options));
  } catch (cause) {
    if (signal.aborted || failureKindOf(cause) !== 'unknown') throw cause;
    throw new TailraceError('INVALID_OPTIONS', `MongoDB refuses the backfill's where: ${messageOf(cause)}`, { cause });
  }
}
