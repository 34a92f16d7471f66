// Reads the pages of a backfill or an interleaved snapshot as the documents were at the stream's position. The history
// has what each later write replaced, so a page never waits for the stream to reach the present.

import type { Document, FeedRequest, PageReader, PageSource, RowsToRead } from '@tailrace/core';
import { splitRequest } from '@tailrace/core/internal';
import { copy } from '../values/copy.js';
import { sortKey } from '../values/sort-key.js';
import type { Database } from './database.js';
import type { History, Namespace } from './history.js';
import { checkBackfill, narrowingOf } from './narrowing.js';
import { tokenOf } from './position.js';
import { ownToken } from './prepare.js';
import { rowsOf, START } from './rows.js';
import { PartitionView } from './view.js';

export function pageSourceOf(history: History, databases: ReadonlyMap<string, Database>): PageSource {
  // Only the driver can make an instance of its classes, so the feed keeps each query, and its text only names it. Equal
  // queries must have equal text, or a restart would look like a new definition.
  const queries = new Map<string, Document>();

  function encode(document: Document): string {
    const query = copy(document);
    const text = sortKey(query);
    queries.set(text, query);
    return text;
  }

  function open(request: FeedRequest, toRead: RowsToRead): PageReader {
    const { definition, resumePoint } = splitRequest(request);
    const backfill = 'backfill' in toRead ? toRead.backfill : undefined;
    const scan = 'backfill' in toRead ? toRead.backfill.id : toRead.snapshotId;
    // The stream leaves out the changes that were handled before a repartition, so no row may be older than those.
    const earliest = [backfill?.notBefore ?? [], resumePoint.handled ?? []]
      .flat(2)
      .map((position) => ownToken(history, definition.id, position));
    if (resumePoint.parkedThrough) earliest.push(resumePoint.parkedThrough.slice(0, history.now.length));
    const view = new PartitionView(definition, resumePoint, history.home);
    const narrowing = narrowingOf(backfill ?? { only: {} }, definition.filter, history.home, (text) =>
      queries.get(text)!,
    );
    const includes = (namespace: Namespace) => view.watches(namespace) && narrowing.includes(namespace);
    let at = tokenOf(resumePoint.position);

    return {
      initialState: START,
      pass: ({ position }) => void (at = tokenOf(position)),
      // There are no renames, so every document that a collection has after a drop arrives as an insert.
      stateAfter: (_gap, state) => state,

      async read({ state, mostRows }) {
        const later = history.after(at);
        const isBeforeGap = !history.reaches(at) || later.some((entry) => entry.type === 'drop' && includes(entry));
        if (isBeforeGap || earliest.some((token) => at < token)) return { kind: 'none' };

        const all = rowsOf(databases, includes, later).filter((row) => narrowing.passes(row));
        const left = all.filter((row) => row.state > state);
        const passed = left.slice(0, mostRows);
        const rows = passed.filter((row) => view.hasRow(row.document) && narrowing.sends(row));
        // The suffix puts a row after the change at its position, and after a row of an earlier backfill there.
        const version = at + (backfill?.id ?? '0');
        return {
          kind: 'page',
          size: rows.length,
          end: passed.length < left.length ? passed.at(-1)!.state : undefined,
          rows: all.length - left.length + passed.length,
          total: all.length,
          async *items(positionOf) {
            const changes = rows.map((row) => view.row(row, row.document, { scan, version }, positionOf(row.state)));
            if (changes.length > 0) yield { kind: 'changes', changes, position: changes.at(-1)!.position };
          },
        };
      },
    };
  }

  return {
    encode,
    open,
    async prepare({ id, source }, options) {
      checkBackfill(id, source, history.home, options);
      const { where, ids, ...names } = options;
      const only = { ...names, where: where && encode(where), ids: ids && encode({ ids }) };
      return { only, notBefore: history.positionOf(history.now) };
    },
  };
}
