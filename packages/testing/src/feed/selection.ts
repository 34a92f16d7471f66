import { CHANGE_TYPES, type ChangeType, type Document, type Filter, type Images } from '@tailrace/core';
import type { Write } from './history.js';
import { touches } from './touches.js';
import type { Where } from './where.js';

/**
 * Returns the type of change that a write is delivered as, or `undefined` if the filter hides it. `image` is the
 * document that the change would carry.
 */
export type Selection = (write: Write, image: Document | undefined) => ChangeType | undefined;

/**
 * Decides in memory what a server decides with a filter's stages. The feed suite checks that both give the same
 * answers.
 */
export function selectionOf({ operations, changed }: Filter, where: Where | undefined, images: Images): Selection {
  const wanted = new Set<ChangeType>(operations ?? CHANGE_TYPES);

  return ({ type, before, update }, image) => {
    const passes = wanted.has(type) && (!update || !changed || touches(update, changed, 'named'));
    if (!where) return passes ? type : undefined;
    if (type === 'insert') return passes && where.matches(image!) ? type : undefined;
    if (type === 'delete') return passes && (images !== 'exact' || where.matches(before!)) ? type : undefined;

    const mayLeave =
      wanted.has('leave') && (images === 'exact' ? where.matches(before!) : !update || where.isTouchedBy(update));
    if (!passes && !mayLeave) return undefined;
    if (!image) return wanted.has(type) ? type : 'leave';
    if (where.matches(image)) return passes ? type : undefined;
    return mayLeave ? 'leave' : undefined;
  };
}
