// Makes in this process the choice that `stream/selection.ts` leaves to the server.

import type { ChangeType, Document } from '@tailrace/core';
import type { Verdict } from '../matcher/verdict.js';
import { POST_IMAGE, PRE_IMAGE } from '../stream/event-fields.js';
import type { Plan } from '../stream/plan.js';

export type ImageField = typeof POST_IMAGE | typeof PRE_IMAGE;

/** Whether the event's image in that field matches `where`. */
export type ImageTest = (event: Document, field: ImageField) => Verdict;

/** A type of change to deliver, or nothing. `'ask'` means that the answer depends on an image that `test` is unsure of. */
export type Selected = ChangeType | 'drop' | 'ask';

/** Takes an insert, update, replace or delete event that no stage has filtered. */
export function select(plan: Plan, event: Document, test: ImageTest): Selected {
  const { wanted, where, images, touchesChanged } = plan;
  const type: ChangeType = event.operationType;
  const isWanted = wanted.has(type) && (type !== 'update' || (touchesChanged?.test(event.updateDescription) ?? true));
  const own = isWanted ? type : 'drop';
  if (!where) return own;
  if (type === 'insert') return isWanted ? outcomeOf(test(event, POST_IMAGE), type) : 'drop';
  if (type === 'delete') {
    return isWanted && images === 'exact' && event[PRE_IMAGE] ? outcomeOf(test(event, PRE_IMAGE), type) : own;
  }

  const mayLeave = mayBeLeave(plan, event);
  if (!isWanted && !mayLeave) return 'drop';
  // The lookup found nothing, so this may have been an update of a matching document, or a leave.
  if (type === 'update' && images === 'latest' && !event[POST_IMAGE]) return wanted.has(type) ? type : 'leave';
  const matches = test(event, POST_IMAGE);
  if (matches !== false) return outcomeOf(matches, own);
  if (!mayLeave) return 'drop';
  return images === 'exact' ? outcomeOf(test(event, PRE_IMAGE), 'leave') : 'leave';
}

/** Whether the plan can deliver an event of this type at all. */
export function concerns({ wanted }: Plan, type: ChangeType): boolean {
  return wanted.has(type) || (wanted.has('leave') && (type === 'update' || type === 'replace'));
}

/** Whether the plan uses exact images, and the server had none for this event. */
export function lacksImage(plan: Plan, event: Document): boolean {
  const type: ChangeType = event.operationType;
  if (plan.images !== 'exact' || type === 'insert' || !concerns(plan, type)) return false;
  return !event[PRE_IMAGE] || (type === 'update' && !event[POST_IMAGE]);
}

function mayBeLeave({ wanted, images, touchesWhere }: Plan, event: Document): boolean {
  if (!wanted.has('leave')) return false;
  if (images === 'exact' || event.operationType === 'replace') return true;
  return touchesWhere?.test(event.updateDescription) ?? true;
}

function outcomeOf(matches: Verdict, ifMatching: Selected): Selected {
  if (matches === undefined) return 'ask';
  return matches ? ifMatching : 'drop';
}
