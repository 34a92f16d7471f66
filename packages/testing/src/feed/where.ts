import type { Document, Filter, UpdateDescription } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { compileMatcher } from '@tailrace/filter';
import { hasFields } from '../values/copy.js';
import { needsServer } from './failures.js';
import { touches } from './touches.js';

export interface Where {
  /** Throws if only a server could decide. */
  matches(document: Document): boolean;
  /** Whether the update may have changed whether the document matches. */
  isTouchedBy(update: UpdateDescription): boolean;
}

const SERVER_OPERATOR = /^\$(?:expr|jsonSchema|mod|bits.*|geo.*|within)$/;

/** Returns `undefined` for a filter that selects every document. */
export function whereOf({ where, collation }: Filter): Where | undefined {
  if (!where || Object.keys(where).length === 0) return undefined;
  const operator = namesIn(where).find((name) => SERVER_OPERATOR.test(name));
  if (operator !== undefined) throw needsServer(`${operator} in filter.where`);

  const matcher = compileMatcher(where, collation);
  const paths = pathsOf(where);
  return {
    matches(document) {
      const verdict = matcher(document);
      if (verdict !== undefined) return verdict;
      throw needsServer(
        `filter.where on the document ${quote(document._id)}: the answer depends on a collation, a regular ` +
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
