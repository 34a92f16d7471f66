import type { Change, ChangesItem, FeedRequest, GapItem, ScanRequest, Snapshots } from '@tailrace/core';
import { splitRequest } from '@tailrace/core/internal';
import type { Database } from './database.js';
import { collectionDropped } from './failures.js';
import type { History } from './history.js';
import { tokenOf } from './position.js';
import { rowsOf, START } from './rows.js';
import { PartitionView } from './view.js';

export function snapshotsOf(history: History, databases: ReadonlyMap<string, Database>): Snapshots {
  return {
    async begin() {
      const version = history.tick();
      return { from: history.positionOf(version), state: START, version };
    },
    scan: (request, scanRequest) => scan(history, databases, request, scanRequest),
  };
}

async function* scan(
  history: History,
  databases: ReadonlyMap<string, Database>,
  request: FeedRequest,
  { from, state, positionOf, onProgress }: ScanRequest,
): AsyncGenerator<ChangesItem | GapItem> {
  const { definition, resumePoint, context } = splitRequest(request);
  const view = new PartitionView(definition, resumePoint, history.home);
  const version = tokenOf(from);
  // A document that is inserted after this is delivered by the stream.
  const all = rowsOf(databases, (namespace) => view.watches(namespace));
  let passed = all.filter((row) => row.state <= state).length;
  let checked = version;

  while (!context.signal.aborted) {
    if (!history.reaches(version)) return yield { kind: 'gap', reason: 'history-lost', position: from };
    const since = history.after(checked);
    checked = history.now;
    for (const { type, database, collection } of since) {
      if (type !== 'drop' || !view.watches({ database, collection })) continue;
      if (definition.onDrop === 'fail') throw collectionDropped(definition.id, { database, collection });
      yield { kind: 'gap', reason: 'dropped', database, collection, position: from };
    }

    const page = all.slice(passed, passed + definition.snapshot.pageSize);
    if (page.length === 0) return;
    const changes: Change[] = [];
    for (const row of page) {
      const document = row.lookUp();
      if (document && view.hasRow(document))
        changes.push(view.row(row, document, { scan: from, version }, positionOf(row.state)));
    }
    yield { kind: 'changes', changes, position: positionOf(page.at(-1)!.state) };
    passed += page.length;
    onProgress(passed, all.length);
  }
}
