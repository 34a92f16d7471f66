import { CHANGE_TYPES, type Collation, type Filter, type Images } from '@tailrace/core';
import { checkChoice, checkKeys, invalidOption, quote } from '@tailrace/core/internal';
import { parseProjection } from '../projection/parse-projection.js';
import { guardPipeline } from '../stream/guard-pipeline.js';
import { checkPath } from './check-path.js';
import { checkRepeatable } from './check-repeatable.js';
import { checkValue } from './check-value.js';
import { checkWhere } from './check-where.js';
import { memberName, optionError, suggest } from './option-error.js';

const OPTIONS = ['operations', 'where', 'changed', 'project', 'collation', 'pipeline'] as const;

/**
 * Checks everything that can be checked without a server. Throws `INVALID_OPTIONS`, naming the option's path and the
 * fix.
 */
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
    throw optionError(
      'filter.where',
      "needs the document, which updates lack with images: 'none'. Use images: 'auto', or operations: ['insert'].",
    );
  }
}

function checkList(name: string, list: unknown, items: string, check: (name: string, item: unknown) => void): void {
  if (!Array.isArray(list)) throw invalidOption(name, `an array of ${items}`, list);
  if (list.length === 0) throw optionError(name, `is empty. List some ${items}, or leave it out to get all.`);
  for (const [index, item] of list.entries()) check(memberName(name, index), item);
}

function checkOperation(name: string, type: unknown): void {
  if (CHANGE_TYPES.some((known) => known === type)) return;
  const advice = suggest(
    typeof type === 'string' ? type : '',
    CHANGE_TYPES,
    `The types are: ${CHANGE_TYPES.join(', ')}.`,
  );
  throw optionError(name, `is ${quote(type)}, which is not a type of change. ${advice}`);
}

const FLAG = [true, false];
const CHOICES = new Map<string, readonly unknown[]>([
  ['strength', [1, 2, 3, 4, 5]],
  ['caseLevel', FLAG],
  ['caseFirst', ['upper', 'lower', 'off']],
  ['numericOrdering', FLAG],
  ['alternate', ['non-ignorable', 'shifted']],
  ['maxVariable', ['punct', 'space']],
  ['backwards', FLAG],
  ['normalization', FLAG],
]);

export function checkCollation(name: string, collation: Collation): void {
  // The server adds `version` to the collation that it reports for a collection.
  checkKeys(name, collation, ['locale', ...CHOICES.keys(), 'version']);
  if (typeof collation.locale !== 'string' || collation.locale === '') {
    throw invalidOption(`${name}.locale`, 'a locale such as "en", or "simple"', collation.locale);
  }
  for (const [key, value] of Object.entries(collation)) {
    const choices = CHOICES.get(key);
    if (choices) checkChoice(`${name}.${key}`, value, choices);
  }
}
