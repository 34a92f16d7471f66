import type { Change, Context, Definition, FeedItem, ResumePoint } from '@tailrace/core';
import { collectionDropped, historyLost } from './failures.js';
import type { History, Namespace } from './history.js';
import { tokenOf, type Token } from './position.js';
import { PartitionView } from './view.js';

/** As often as the real source asks an idle server. */
export const QUIET_MS = 500;
const SLICE = 250;

/** Yields everything after `from`, until the context's `signal` is aborted. */
export async function* stream(
  history: History,
  definition: Definition,
  resumePoint: ResumePoint,
  { signal, notify }: Context,
  from: Token,
): AsyncGenerator<FeedItem> {
  const { id, onHistoryLost, onDrop } = definition;
  const view = new PartitionView(definition, resumePoint, history.home);
  let at = from;

  if (history.reaches(at) && !signal.aborted) {
    notify({ type: 'opened', position: history.positionOf(at) });
    yield { kind: 'changes', changes: [], position: history.positionOf(at) };
  }
  while (!signal.aborted) {
    if (!history.reaches(at)) {
      if (onHistoryLost === 'fail') throw historyLost(id, at);
      // Changes that were written after `subscribe` resolved must still arrive, as long as the history has them.
      const prepared = resumePoint.preparedAt && tokenOf(resumePoint.preparedAt);
      at = prepared && history.reaches(prepared) ? prepared : history.now;
      notify({ type: 'opened', position: history.positionOf(at) });
      yield { kind: 'gap', reason: 'history-lost', position: history.positionOf(at) };
    } else if (at < history.now) {
      const item = nextItem(history, view, at);
      if (item.kind === 'gap' && onDrop === 'fail') throw collectionDropped(id, item as Namespace);
      at = tokenOf(item.position);
      yield item;
    } else {
      await history.moved.wait(signal, QUIET_MS);
      if (at === history.now && !signal.aborted) history.tick();
    }
  }
}

function nextItem(history: History, view: PartitionView, from: Token): FeedItem {
  const entries = history.after(from, SLICE);
  const changes: Change[] = [];
  for (const entry of entries) {
    const position = history.positionOf(entry.token);
    if (entry.type !== 'drop') {
      const change = view.change(entry, entry.token, position);
      if (change) changes.push(change);
    } else if (view.seesDrop(entry, position)) {
      if (changes.length > 0) return { kind: 'changes', changes, position: changes.at(-1)!.position };
      return { kind: 'gap', reason: 'dropped', database: entry.database, collection: entry.collection, position };
    }
  }
  const end = entries.length < SLICE ? history.now : entries.at(-1)!.token;
  return { kind: 'changes', changes, position: history.positionOf(end) };
}
