import { CHANGE_TYPES } from '@tailrace/core';
import type { ChangeType, Document, Filter, Images, UpdateDescription } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { compileMatcher } from '@tailrace/filter';
import { hasFields } from '../values/copy.js';
import { needsServer } from './failures.js';
import type { Write } from './history.js';

/**
 * Returns the type of change that a write is delivered as, or `undefined` if the filter hides it. `image` is the
 * document that the change would carry.
 */
export type WriteFilter = (write: Write, image: Document | undefined) => ChangeType | undefined;

/**
 * Decides in memory what a server decides with a filter's stages. The feed suite checks that both give the same
 * answers.
 */
export function writeFilterOf({ operations, changed }: Filter, where: Where | undefined, images: Images): WriteFilter {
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

export interface Where {
  /** Throws if only a server could decide. */
  matches(document: Document): boolean;
  /** Whether the update may have changed whether the document matches. */
  isTouchedBy(update: UpdateDescription): boolean;
}

const SERVER_OPERATOR = /^\$(?:expr|jsonSchema|mod|bits.*|geo.*|within)$/;

/** Returns `undefined` for a filter that selects every document. */
export function whereOf({ where, collation }: Filter, option = 'filter.where'): Where | undefined {
  if (!where || Object.keys(where).length === 0) return undefined;
  const operator = namesIn(where).find((name) => SERVER_OPERATOR.test(name));
  if (operator !== undefined) throw needsServer(`${operator} in ${option}`);

  const matcher = compileMatcher(where, collation);
  const paths = pathsOf(where);
  return {
    matches(document) {
      const result = matcher(document);
      if (result !== undefined) return result;
      throw needsServer(
        `${option} on the document ${quote(document._id)}: the answer depends on a collation, a regular ` +
          'expression or how a value is stored',
      );
    },
    isTouchedBy: (update) => touches(update, paths, 'any'),
  };
}

function namesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(namesIn);
  return hasFields(value) ? [...Object.keys(value), ...namesIn(Object.values(value))] : [];
}

function pathsOf(query: Document): string[] {
  return Object.entries(query).flatMap(([name, value]) => {
    if (['$and', '$or', '$nor'].includes(name)) return (value as Document[]).flatMap(pathsOf);
    return name.startsWith('$') ? [] : [name];
  });
}

/**
 * How array indexes compare. With `'named'`, a write to `tags.1` does not touch `tags.0`. With `'any'` it does, which
 * is what a query's paths need.
 */
type Indexes = 'named' | 'any';

const isIndex = (part: string | undefined) => part !== undefined && /^\d+$/.test(part);

/** Whether an update writes one of the paths, or a parent or a child of one. */
function touches(update: UpdateDescription, paths: readonly string[], indexes: Indexes): boolean {
  return [...Object.keys(update.updatedFields), ...update.removedFields].some((written) =>
    paths.some((path) => overlap(written.split('.'), path.split('.'), indexes)),
  );
}

function overlap([first, ...written]: string[], [name, ...listed]: string[], indexes: Indexes): boolean {
  if (first !== name) return false;
  if (listed.length === 0) return true;
  // A number in the written path may be an array index that the listed path leaves out.
  const skipsIndexes = indexes === 'any' || !isIndex(listed[0]);
  for (let at = 0; at < written.length; at++) {
    if (overlap(written.slice(at), listed, indexes)) return true;
    if (!skipsIndexes || !isIndex(written[at])) return false;
  }
  return true;
}
