import type { Change, ChangesItem, FeedRequest, GapItem, ScanRequest, Snapshots } from '@tailrace/core';
import { splitRequest } from '@tailrace/core/internal';
import { hex } from '../values/sort-key.js';
import type { Database } from './database.js';
import { collectionDropped } from './failures.js';
import { keyOf } from './position.js';
import { View } from './view.js';

/** A scan's state identifies the last document that it passed. This state sorts before every document. */
const START = '-';

export function snapshotsOf(database: Database): Snapshots {
  return {
    async begin() {
      const version = database.history.tick();
      return { from: database.history.positionOf(version), state: START, version };
    },
    scan: (request, place) => scan(database, request, place),
  };
}

async function* scan(
  { history, collections }: Database,
  request: FeedRequest,
  { from, state, positionOf, onProgress }: ScanRequest,
): AsyncGenerator<ChangesItem | GapItem> {
  const { definition, resumePoint, context } = splitRequest(request);
  const view = new View(definition, resumePoint);
  const version = keyOf(from);
  // A document that is inserted after this is delivered by the stream.
  const all = [...collections]
    .filter(([name]) => view.watches(name))
    .flatMap(([name, documents]) =>
      [...documents.keys()].map((key) => ({ name, documents, key, place: `${hex(name)}.${key}` })),
    )
    .sort((a, b) => (a.place < b.place ? -1 : 1));
  let passed = all.filter(({ place }) => place <= state).length;
  let checked = version;

  while (!context.signal.aborted) {
    if (!history.reaches(version)) return yield { kind: 'gap', reason: 'history-lost', position: from };
    const since = history.after(checked);
    checked = history.now;
    for (const { type, collection } of since) {
      if (type !== 'drop' || !view.watches(collection)) continue;
      if (definition.onDrop === 'fail') throw collectionDropped(definition.id, collection);
      yield { kind: 'gap', reason: 'dropped', collection, position: from };
    }

    const page = all.slice(passed, passed + definition.snapshot.pageSize);
    if (page.length === 0) return;
    const changes: Change[] = [];
    for (const { name, documents, key, place } of page) {
      const document = documents.get(key);
      if (document && view.hasRow(document)) changes.push(view.row(name, document, from, positionOf(place)));
    }
    yield { kind: 'changes', changes, position: positionOf(page.at(-1)!.place) };
    passed += page.length;
    onProgress(passed, all.length);
  }
}
