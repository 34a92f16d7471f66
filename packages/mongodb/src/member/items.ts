// Turns a cursor's events into the items of one member's reader.

import type { Change, ChangeType, FeedItem, GapItem, Position } from '@tailrace/core';
import { eventIdOfChange } from '../change/event-id.js';
import { buildChange, DecodedEvent } from '../change/event.js';
import { undecodable } from '../change/undecodable.js';
import type { Ask } from '../cursor/server-cursor.js';
import { hasEmptyLookup, repeatLookups } from '../lookup/repeat-lookups.js';
import { classifyAll, isFilteredHere, watches, type Classification } from './classify.js';
import { firstWithUnknownKey, keyMissing, lacksKey } from './missing-key.js';
import type { PlannedSource } from './plan.js';

/**
 * Yields the items for some events. The last item has the position `end`, so that the position moves even if nothing
 * matched. If a change's `keyBy` value is unknown, it yields the items before that change and then throws.
 */
export async function* itemsOf(
  info: PlannedSource,
  sent: readonly DecodedEvent[],
  end: Position,
  ask: Ask,
): AsyncGenerator<FeedItem> {
  const { repeatsLookups, partitioning, partition } = info.plan;
  const keyBy = partitioning.keyFromShardKey;
  const { prefix } = info.deployment;
  const isIncomplete = repeatsLookups && sent.some((event) => hasEmptyLookup(info, event));
  const events = isIncomplete ? await ask((signal) => repeatLookups(info, sent, signal)) : sent;
  if (!events) {
    // The documents are too large to hold at once, so take the events in two halves.
    const half = Math.ceil(sent.length / 2);
    yield* itemsOf(info, sent.slice(0, half), prefix + sent[half - 1]!.token, ask);
    return yield* itemsOf(info, sent.slice(half), end, ask);
  }

  const kinds = await classifyAll(info, events, ask);
  if (keyBy === undefined) return yield* buildItems(info, events, kinds, end);

  // A change that lacks its `keyBy` field goes to every partition, so that no partition moves past a change
  // that might be its own.
  const keyless = events.filter((event, index) => kinds[index] !== 'drop' && lacksKey(event, keyBy));
  const unknown = keyless.length > 0 && (await ask((signal) => firstWithUnknownKey(info, keyless, keyBy, signal)));
  const foreign = new Set(keyless.filter(({ fields }) => partitioning.partitionOf(fields) !== partition));
  const own = kinds.map((kind, index) => (foreign.has(events[index]!) ? 'drop' : kind));
  if (!unknown) return yield* buildItems(info, events, own, end);
  const index = events.indexOf(unknown);
  if (index > 0) yield* buildItems(info, events.slice(0, index), own, prefix + events[index - 1]!.token);
  throw keyMissing(changeOf(info, unknown, kinds[index] as ChangeType), keyBy);
}

function buildItems(
  info: PlannedSource,
  events: readonly DecodedEvent[],
  kinds: readonly Classification[],
  end: Position,
): FeedItem[] {
  const items: FeedItem[] = [];
  let changes: Change[] = [];
  for (let index = 0; index < events.length; index++) {
    const kind = kinds[index]!;
    if (kind === 'drop') continue;
    const event = projected(info, events[index]!);
    if (kind !== 'gap' && event.error === undefined) {
      changes.push(changeOf(info, event, kind));
      continue;
    }
    if (changes.length > 0) items.push({ kind: 'changes', changes, position: changes.at(-1)!.position });
    changes = [];
    if (kind === 'gap') items.push(...gapsOf(info, event));
    else items.push(undecodable(event.fields.operationType, changeOf(info, event, kind), event.error));
  }
  if (changes.length > 0 || items.at(-1)?.position !== end) items.push({ kind: 'changes', changes, position: end });
  return items;
}

function projected({ plan, bson }: PlannedSource, event: DecodedEvent): DecodedEvent {
  const project = plan.local?.project;
  return project && isFilteredHere(plan, event) ? new DecodedEvent(project(event.bytes), bson, event.token) : event;
}

function changeOf(
  { deployment, plan }: PlannedSource,
  { bytes, fields, token }: DecodedEvent,
  type: ChangeType,
): Change {
  return buildChange(bytes, fields, type, deployment.prefix + token, token, eventIdOfChange(token), plan.shape);
}

/** A rename from one watched name to another gives a gap for each name. */
function gapsOf(info: PlannedSource, { fields, token }: DecodedEvent): GapItem[] {
  const reason = fields.operationType === 'drop' ? 'dropped' : 'renamed';
  const watched = [fields.ns, fields.to].filter((namespace) => watches(info, namespace));
  return watched.map((namespace, index) => {
    // The first of two gaps gets the token without its last byte, which sorts just before the event. A restart after
    // the first gap then still meets the second.
    const position = info.deployment.prefix + (index < watched.length - 1 ? token.slice(0, -2) : token);
    return { kind: 'gap', reason, database: namespace!.db, collection: namespace!.coll!, position };
  });
}
