import type { Change, ChangeType, FeedItem, GapItem, Position, UndecodableItem } from '@tailrace/core';
import { buildChange } from '../change/build-change.js';
import type { ServerEvent } from '../change/event.js';
import { undecodable } from '../change/undecodable.js';
import { askServer } from './ask-server.js';
import { wasHandled } from './partition.js';
import type { KeyedEvent } from './sequence.js';
import type { Survey } from './survey.js';

type Verdict = ChangeType | 'drop' | 'ask' | 'gap' | 'undecodable';

/** The items for a run of events. The last one carries `end`, so that a position moves even if nothing matched. */
export async function toItems(found: Survey, events: readonly KeyedEvent[], end: Position, signal: AbortSignal) {
  const { filter, shape, handled } = found.plan;
  const { prefix } = found.deployment;
  const verdicts = events.map((event) =>
    handled.length > 0 && wasHandled(handled, event.fields, prefix + event.key) ? 'drop' : verdictOf(found, event),
  );
  const unsure = verdicts.includes('ask') ? events.filter((_, index) => verdicts[index] === 'ask') : [];
  const answers = unsure.length > 0 ? await askServer(found, unsure, signal) : [];

  const items: FeedItem[] = [];
  let changes: Change[] = [];
  let asked = 0;
  for (let index = 0; index < events.length; index++) {
    const event = events[index]!;
    const first = verdicts[index]!;
    const verdict = first === 'ask' ? filter.settle(event.fields, answers[asked++]!) : first;
    if (verdict === 'drop') continue;
    const position = prefix + event.key;
    if (verdict === 'gap' || verdict === 'undecodable') {
      if (changes.length > 0) items.push({ kind: 'changes', changes, position: changes.at(-1)!.position });
      changes = [];
      items.push(verdict === 'gap' ? gapOf(found, event.fields, position) : undecodableOf(event, position));
    } else {
      changes.push(buildChange(event.bytes, event.fields, verdict, position, event.key, shape));
    }
  }
  if (changes.length > 0 || items.at(-1)?.position !== end) items.push({ kind: 'changes', changes, position: end });
  return items;
}

function verdictOf(found: Survey, { fields, error }: KeyedEvent): Verdict {
  switch (fields.operationType) {
    case 'insert':
    case 'update':
    case 'replace':
    case 'delete':
      if (found.selection.only === undefined && !watches(found, fields.ns)) return 'drop';
      return error === undefined ? found.plan.filter.classify(fields) : 'undecodable';
    // Dropping a database drops each of its collections first, so its own event adds nothing.
    case 'drop':
    case 'rename':
      return watches(found, fields.ns) || watches(found, fields.to) ? 'gap' : 'drop';
    default:
      return 'drop';
  }
}

function watches({ db, selection }: Survey, namespace: ServerEvent['ns']): boolean {
  return namespace?.coll !== undefined && namespace.db === db.databaseName && selection.has(namespace.coll);
}

function gapOf(found: Survey, { operationType, ns, to }: ServerEvent, position: Position): GapItem {
  const reason = operationType === 'drop' ? 'dropped' : 'renamed';
  return { kind: 'gap', reason, collection: (watches(found, ns) ? ns : to)?.coll, position };
}

function undecodableOf({ fields, error }: KeyedEvent, position: Position): UndecodableItem {
  const { operationType, ns, documentKey, wallTime } = fields;
  return undecodable(operationType, { collection: ns!.coll!, documentKey, time: wallTime, position }, error);
}
