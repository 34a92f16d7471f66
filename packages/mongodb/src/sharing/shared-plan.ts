// What a shared cursor asks the server for. The server only narrows the stream: the router decides who gets each event.

import type { Document } from '@tailrace/core';
import { commonProjectionStages, foldFilters } from '@tailrace/filter/internal';
import type { CursorPlan } from '../cursor/resumable-cursor.js';
import { noteStages } from '../member/partition.js';
import type { Selection } from '../server/selection.js';
import { needsExactImages, type Interest } from './interest.js';

/** The server tests every alternative against every write, at nearly a microsecond each. These bound their number. */
const MOST_QUERIES = 8;
const MOST_SHAPES = 16;
const MOST_PATTERNS = 16;

const DROPS = { operationType: { $in: ['drop', 'rename', 'invalidate'] } };

/** An interest, and the partitions of it that the cursor serves. */
export interface Covered {
  readonly interest: Interest;
  readonly partitions: ReadonlySet<number>;
}

/** The collections of all these interests, and the narrowest target that has them. */
export function unionOf(interests: readonly Interest[]): Selection {
  const selections = interests.map(({ info }) => info.selection);
  const databases = unionOfLists(selections.map((each) => each.databases));
  const names = unionOfLists(selections.map((each) => each.names));
  const database = databases?.length === 1 ? databases[0] : undefined;
  return {
    databases,
    names,
    target: { database, collection: database !== undefined && names?.length === 1 ? names[0] : undefined },
    query: namespaceQuery(selections),
    has: (database, collection) => selections.some((each) => each.has(database, collection)),
  };
}

export function sharedPlanOf(covered: readonly Covered[], { target, query }: Selection): Omit<CursorPlan, 'lookups'> {
  const interests = covered.map(({ interest }) => interest);
  const filters = distinctFilters(covered);
  const shapes = [...groupBy(covered, ({ interest }) => interest.filter.shape + interest.info.plan.partitioning.name)];
  const alternatives: Document[] =
    shapes.length > MOST_SHAPES
      ? [query]
      : shapes.map((ofShape) => ({
          $and: [
            target.collection === undefined ? namespaceQuery(ofShape.map((each) => each.interest.info.selection)) : {},
            foldFilters(distinctFilters(ofShape), filters.length <= MOST_QUERIES),
            partitionQuery(ofShape),
          ],
        }));
  const awaited = interests.flatMap((interest) => interest.awaited);
  if (awaited.length > 0) {
    alternatives.push(
      listQuery([...new Set(awaited.map((each) => each.database))], [...new Set(awaited.map((each) => each.name))]),
    );
  }
  const notes: Document = Object.assign({}, ...interests.map(({ info }) => info.plan.partitioning.notes));

  // With `required`, one missing image would end the stream for every member.
  const isExact = interests.some(needsExactImages);
  const needsPostImage = isExact && interests.some(({ info }) => info.plan.filter.needsPostImage);
  return {
    stage: {
      ...(needsPostImage && { fullDocument: 'whenAvailable' }),
      ...(isExact && { fullDocumentBeforeChange: 'whenAvailable' }),
    },
    pipeline: [{ $match: { $or: [DROPS, ...alternatives] } }, ...noteStages(notes), ...commonProjectionStages(filters)],
    collation: undefined,
    awaited: [],
    inheritsCollation: false,
  };
}

/** Passes every listed collection in every listed database, which may be more than the selections have. */
function namespaceQuery(selections: readonly Selection[]): Document {
  const listed = selections.filter(({ databases, names }) => databases && names);
  const patterns = selections.filter(({ databases, names }) => !databases || !names);
  const queries = [...groupBy(patterns, ({ query }) => JSON.stringify(query))].map(([first]) => first!.query);
  if (queries.length > MOST_PATTERNS) {
    const [databases, names] = [selections.map((each) => each.databases), selections.map((each) => each.names)];
    return listQuery(unionOfLists(databases), unionOfLists(names));
  }
  if (listed.length === 0) return { $or: queries };
  const [databases, names] = [listed.map((each) => each.databases), listed.map((each) => each.names)];
  return { $or: [listQuery(unionOfLists(databases), unionOfLists(names)), ...queries] };
}

function listQuery(databases: readonly string[] | undefined, names: readonly string[] | undefined): Document {
  return { ...(databases && { 'ns.db': { $in: databases } }), ...(names && { 'ns.coll': { $in: names } }) };
}

function partitionQuery(covered: readonly Covered[]): Document {
  const indexes = new Set(covered.flatMap(({ partitions }) => [...partitions]));
  return covered[0]!.interest.info.plan.partitioning.queryFor([...indexes]);
}

function distinctFilters(covered: readonly Covered[]) {
  return [...new Map(covered.map(({ interest: { filter } }) => [filter.text, filter])).values()];
}

/** `undefined` stands for a pattern, which no list can cover. */
function unionOfLists(lists: readonly (readonly string[] | undefined)[]): string[] | undefined {
  return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list!))];
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Iterable<T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups.values();
}
