import { CHANGE_TYPES, type Filter, type Images } from '@tailrace/core';
import { checkKeys, invalidOption, quote } from '@tailrace/core/internal';
import { parseProjection } from '../projection/parse-projection.js';
import { guardPipeline } from '../stream/guard-pipeline.js';
import { checkCollation } from './check-collation.js';
import { checkPath } from './check-path.js';
import { checkRepeatable } from './check-repeatable.js';
import { checkValue } from './check-value.js';
import { checkWhere } from './check-where.js';
import { member, refusal, suggest } from './refusal.js';

const OPTIONS = ['operations', 'where', 'changed', 'project', 'collation', 'pipeline'] as const;

/** Refuses, as `INVALID_OPTIONS` naming the path and the fix, all that can be known to be wrong without a server. */
export function checkFilter(filter: Filter, images: Images | 'auto'): void {
  checkKeys('filter', filter, OPTIONS);
  for (const option of OPTIONS) {
    if (filter[option] !== undefined) checkValue(`filter.${option}`, filter[option]);
  }

  const { operations, where, changed, project, collation, pipeline } = filter;
  if (operations !== undefined) checkList('filter.operations', operations, 'types of change', checkOperation);
  if (changed !== undefined) checkList('filter.changed', changed, 'field paths', checkPath);
  if (project !== undefined) parseProjection(project);
  if (collation !== undefined) checkCollation('filter.collation', collation);
  if (pipeline !== undefined) guardPipeline(pipeline);
  if (where === undefined) return;

  checkWhere('filter.where', where, 'stream');
  checkRepeatable('filter.where', where, 'stream');
  const onlyInserts = operations?.every((type) => type === 'insert' || type === 'snapshot') ?? false;
  if (images === 'none' && !onlyInserts && Object.keys(where).length > 0) {
    throw refusal(
      'filter.where',
      "needs the document, which updates lack with images: 'none'. Use images: 'auto', or operations: ['insert'].",
    );
  }
}

function checkList(name: string, list: unknown, items: string, check: (name: string, item: unknown) => void): void {
  if (!Array.isArray(list)) throw invalidOption(name, `an array of ${items}`, list);
  if (list.length === 0) throw refusal(name, `is empty. List some ${items}, or leave it out to get all.`);
  for (const [index, item] of list.entries()) check(member(name, index), item);
}

function checkOperation(name: string, type: unknown): void {
  if (CHANGE_TYPES.some((known) => known === type)) return;
  const advice = suggest(
    typeof type === 'string' ? type : '',
    CHANGE_TYPES,
    `The types are: ${CHANGE_TYPES.join(', ')}.`,
  );
  throw refusal(name, `is ${quote(type)}, which is not a type of change. ${advice}`);
}
