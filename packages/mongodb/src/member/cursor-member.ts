// A member is one partition of one subscription, reading from a cursor. The cursor supplies events. The member holds
// the filter, the partition, the position and the policies for gaps, and turns the events into the reader's items.

import type { Change, ChangeType, Context, Definition, FeedItem, GapItem, Position, ResumePoint } from '@tailrace/core';
import type { Db } from 'mongodb';
import { eventIdOfChange } from '../change/event-id.js';
import { buildChange, type DecodedEvent, type ServerEvent } from '../change/event.js';
import { undecodable } from '../change/undecodable.js';
import type { CursorOptions, ResumableCursor } from '../cursor/resumable-cursor.js';
import { hasEmptyLookup, repeatLookups } from '../lookup/repeat-lookups.js';
import { dateOf } from '../position/position.js';
import { collectionDropped, historyLost } from '../server/failure.js';
import { askServer } from './ask-server.js';
import { firstWithUnknownKey, keyMissing, lacksKey } from './missing-key.js';
import { partitionOfKeyless, wasHandled } from './partition.js';
import { inheritsCollation, planOf, type Plan, type PlannedSource } from './plan.js';
import { SourceWait } from './source-wait.js';

/** What the member makes of an event: a change of that type, nothing (`'drop'`), or a gap. */
type Classification = ChangeType | 'drop' | 'gap';

export class CursorMember {
  readonly #definition: Definition;
  readonly #resumePoint: ResumePoint;
  readonly #context: Context;
  readonly #wait: SourceWait;
  /** The position of the last item that was yielded. */
  #position: Position;

  /** Its items end when the context's `signal` is aborted. */
  constructor(db: Db, definition: Definition, resumePoint: ResumePoint, context: Context) {
    this.#definition = definition;
    this.#resumePoint = resumePoint;
    this.#context = context;
    this.#position = resumePoint.position;
    this.#wait = new SourceWait(db.client, context, () => this.#position);
  }

  /**
   * The options for a cursor that serves this member alone. The server then applies the member's filter and partition.
   */
  get cursorOptions(): Omit<CursorOptions<Plan>, 'memory'> {
    const { id, source } = this.#definition;
    const { handled = [] } = this.#resumePoint;
    const plan: CursorOptions<Plan>['plan'] = (info) => planOf(this.#definition, this.#resumePoint, info);
    const needsCatalog = inheritsCollation(this.#definition);
    return { id, source, needsCatalog, start: this.#position, trusted: handled.flat(), plan };
  }

  async *items(cursor: ResumableCursor<Plan>): AsyncGenerator<FeedItem> {
    const { id, onHistoryLost } = this.#definition;
    const { signal, notify } = this.#context;
    const wait = this.#wait;
    using _ = wait.follow(cursor);
    for await (const message of cursor.read()) {
      switch (message.kind) {
        case 'opened':
          notify({ type: 'opened', position: this.#position });
          wait.opened();
          break;
        case 'history-lost':
          if (onHistoryLost === 'fail') throw historyLost(message.error, id, this.#position);
          // Changes that were written after `subscribe` resolved must still arrive, as long as the oplog has them.
          cursor.skipLostHistory(this.#resumePoint.preparedAt);
          break;
        case 'skipped':
          yield { kind: 'gap', reason: 'history-lost', position: (this.#position = message.position) };
          break;
        case 'events':
          try {
            for await (const item of itemsOf(message.info, message.events, message.end, cursor.ask)) {
              if (signal.aborted) return;
              if (item.kind === 'gap' && !this.#admits(item)) continue;
              cursor.advance((this.#position = item.position));
              if (item.kind !== 'changes' || item.changes.length > 0) wait.gaveChanges();
              wait.isConsuming = true;
              yield item;
              wait.isConsuming = false;
            }
          } catch (error) {
            cursor.failed(error);
          }
      }
    }
  }

  /**
   * Applies `onDrop`, and returns whether to yield the gap. A rename can be two gaps. After a restart between them the
   * first is read again, and is left out here.
   */
  #admits(gap: GapItem): boolean {
    const { id, onDrop } = this.#definition;
    if (gap.position === this.#position) return false;
    if (onDrop === 'fail') throw collectionDropped(id, gap, `at ${dateOf(gap.position).toISOString()}`);
    return true;
  }
}

type Ask = ResumableCursor<Plan>['ask'];

/**
 * Yields the items for some events. The last item has the position `end`, so that the position moves even if nothing
 * matched. If a change's `keyBy` value is unknown, it yields the items before that change and then throws.
 */
async function* itemsOf(
  info: PlannedSource,
  sent: readonly DecodedEvent[],
  end: Position,
  ask: Ask,
): AsyncGenerator<FeedItem> {
  const { repeatsLookups, keyFromShardKey: keyBy, partition } = info.plan;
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

  // The server sends a change that lacks its `keyBy` field to every partition, so that no partition moves past a change
  // that might be its own.
  const keyless = events.filter((event, index) => kinds[index] !== 'drop' && lacksKey(event, keyBy));
  const unknown = keyless.length > 0 && (await ask((signal) => firstWithUnknownKey(info, keyless, keyBy, signal)));
  const foreign = new Set(keyless.filter(({ fields }) => partitionOfKeyless(fields) !== partition));
  const own = kinds.map((kind, index) => (foreign.has(events[index]!) ? 'drop' : kind));
  if (!unknown) return yield* buildItems(info, events, own, end);
  const index = events.indexOf(unknown);
  if (index > 0) yield* buildItems(info, events.slice(0, index), own, prefix + events[index - 1]!.token);
  throw keyMissing(changeOf(info, unknown, kinds[index] as ChangeType), keyBy);
}

async function classifyAll(info: PlannedSource, events: readonly DecodedEvent[], ask: Ask): Promise<Classification[]> {
  const { filter, handled } = info.plan;
  const { prefix } = info.deployment;
  const kinds = events.map((event) =>
    handled.length > 0 && wasHandled(handled, event.fields, prefix + event.token) ? 'drop' : classify(info, event),
  );
  if (!kinds.includes('ask')) return kinds as Classification[];
  const unsure = events.filter((_, index) => kinds[index] === 'ask');
  const answers = await ask((signal) => askServer(info, unsure, signal));
  let asked = 0;
  return kinds.map((kind, index) => (kind === 'ask' ? filter.settle(events[index]!.fields, answers[asked++]!) : kind));
}

function classify(info: PlannedSource, { fields, error }: DecodedEvent): Classification | 'ask' {
  switch (fields.operationType) {
    case 'insert':
    case 'update':
    case 'replace':
    case 'delete': {
      if (info.selection.target.collection === undefined && !watches(info, fields.ns)) return 'drop';
      const kind = info.plan.filter.classify(fields);
      // The matcher saw only a lossy copy of an undecodable event, and the driver cannot send the event to the server.
      // So it is kept, and not dropped on a guess.
      return error !== undefined && (kind === 'drop' || kind === 'ask') ? fields.operationType : kind;
    }
    // Dropping a database drops each of its collections first, so `dropDatabase` needs no case of its own.
    case 'drop':
    case 'rename':
      return watches(info, fields.ns) || watches(info, fields.to) ? 'gap' : 'drop';
    default:
      return 'drop';
  }
}

function watches({ selection }: PlannedSource, namespace: ServerEvent['ns']): boolean {
  return namespace?.coll !== undefined && selection.has(namespace.db, namespace.coll);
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
    const event = events[index]!;
    const kind = kinds[index]!;
    if (kind === 'drop') continue;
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
