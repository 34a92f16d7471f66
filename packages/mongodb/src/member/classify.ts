// Decides what each event is to one member. The server has done part of that, or on a shared cursor none of it.

import type { ChangeType } from '@tailrace/core';
import { elementsOf, subdocument } from '@tailrace/core/internal';
import { POST_IMAGE, PRE_IMAGE } from '@tailrace/filter/internal';
import type { DecodedEvent, ServerEvent } from '../change/event.js';
import type { Ask } from '../cursor/server-cursor.js';
import { askServer } from './ask-server.js';
import type { Plan, PlannedSource } from './plan.js';
import { UndecidedEvent } from './undecided.js';

/** What the member makes of an event: a change of that type, nothing (`'drop'`), or a gap. */
export type Classification = ChangeType | 'drop' | 'gap';

export async function classifyAll(
  info: PlannedSource,
  events: readonly DecodedEvent[],
  ask: Ask,
): Promise<Classification[]> {
  const kinds = events.map((event) => classify(info, event));
  if (!kinds.includes('ask')) return kinds as Classification[];

  const { plan } = info;
  const questions = events.flatMap((event, index) => {
    if (kinds[index] !== 'ask') return [];
    const elements = elementsOf(event.bytes);
    return (isFilteredHere(plan, event) ? [POST_IMAGE, PRE_IMAGE] : [plan.filter.subjectField]).flatMap((field) => {
      const subject = subdocument(elements, field);
      return subject ? [{ index, field, subject }] : [];
    });
  });
  const subjects = questions.map(({ subject }) => subject);
  const matches = await ask((signal) => askServer(info, subjects, signal));
  const answers = events.map((): Record<string, boolean> => ({}));
  for (const [at, { index, field }] of questions.entries()) answers[index]![field] = matches[at]!;

  return events.map((event, index) => {
    if (kinds[index] !== 'ask') return kinds[index]!;
    return isFilteredHere(plan, event)
      ? (plan.local!.settle(event.fields, answers[index]!) as Classification)
      : plan.filter.settle(event.fields, answers[index]![plan.filter.subjectField]!);
  });
}

/** Whether the event comes without the filter's stages having run on it. */
export function isFilteredHere({ filtersHere }: Plan, { fields }: DecodedEvent): boolean {
  return filtersHere === 'all' || (filtersHere === 'updates' && fields.operationType === 'update');
}

export function watches({ selection }: PlannedSource, namespace: ServerEvent['ns']): boolean {
  return namespace?.coll !== undefined && selection.has(namespace.db, namespace.coll);
}

function classify(info: PlannedSource, event: DecodedEvent): Classification | 'ask' {
  const { plan, selection, deployment } = info;
  const { fields, error, token } = event;
  if (plan.partitioning.wasHandled(fields, deployment.prefix, token)) return 'drop';
  switch (fields.operationType) {
    case 'insert':
    case 'update':
    case 'replace':
    case 'delete': {
      if (selection.target.collection === undefined && !watches(info, fields.ns)) return 'drop';
      if (isFilteredHere(plan, event)) return selectHere(info, event);
      const kind = plan.filter.classify(fields);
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

function selectHere({ plan, deployment }: PlannedSource, event: DecodedEvent): Classification | 'ask' {
  const { fields, error, token } = event;
  const selected = plan.local!.select(fields, error !== undefined);
  const lacksLookup =
    plan.images === 'latest' && fields.operationType === 'update' && fields.fullDocument === undefined;
  const isUndecided =
    plan.local!.lacksImage(fields) ||
    (selected !== 'drop' && lacksLookup) ||
    (selected === 'ask' && error !== undefined);
  if (isUndecided) throw new UndecidedEvent(deployment.prefix + token);
  return selected;
}
