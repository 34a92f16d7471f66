import type { Document } from '@tailrace/core';
import { invalidOption, quote } from '@tailrace/core/internal';
import { checkPath } from '../check/check-path.js';
import { checkWhere } from '../check/check-where.js';
import { memberName, optionError, suggest } from '../check/option-error.js';
import { isOperators, LOGICAL_OPERATORS } from '../query/syntax.js';
import { isDocument, kindOf, mapValues } from '../values/kind.js';
import { CONTROL_QUERY, IS_CONTROL, KEPT_FIELDS, KEPT_VALUES, TRANSACTION_FIELDS } from './event-fields.js';

const STASH = 'tailraceStash';

const GUARDS = new Map<string, (name: string, operand: unknown) => Document[]>([
  ['$match', guardMatch],
  ['$project', guardProject],
  ['$addFields', guardSet],
  ['$set', guardSet],
  ['$unset', guardUnset],
  ['$replaceRoot', guardReplaceRoot],
  ['$replaceWith', guardReplaceWith],
  ['$redact', guardRedact],
]);

/**
 * Rewrites the user's stages so that control events pass, and every event keeps its `KEPT_FIELDS`. No expression runs
 * on a control event, where a missing field could make it fail. Throws if a stage would change a kept field.
 */
export function guardPipeline(pipeline: unknown): Document[] {
  if (!Array.isArray(pipeline)) throw invalidOption('filter.pipeline', 'an array of stages', pipeline);
  return pipeline.flatMap((stage: unknown, index) => {
    const name = memberName('filter.pipeline', index);
    const [entry, ...others] = isDocument(stage) ? Object.entries(stage) : [];
    if (!entry || others.length > 0) throw invalidOption(name, 'one stage, such as { $match: … }', stage);
    const [operator, operand] = entry;
    const guard = GUARDS.get(operator);
    if (guard) return guard(memberName(name, operator), operand);
    const advice = suggest(operator, GUARDS.keys(), `The stages are: ${[...GUARDS.keys()].join(', ')}.`);
    throw optionError(name, `is ${quote(operator)}, which a filter cannot run. ${advice}`);
  });
}

function guardMatch(name: string, query: unknown): Document[] {
  checkWhere(name, query, 'stream');
  return [{ $match: { $or: [CONTROL_QUERY, guardExpressions(query)] } }];
}

function guardExpressions(query: Document): Document {
  return mapValues(query, (value, key) => {
    if (LOGICAL_OPERATORS.includes(key)) return (value as Document[]).map(guardExpressions);
    return key === '$expr' ? { $cond: [IS_CONTROL, true, value] } : value;
  });
}

function guardSet(name: string, fields: unknown): Document[] {
  const leaves = leavesOf(name, fields);
  for (const [path] of leaves) checkNotKept(name, path);
  return [{ $set: Object.fromEntries(leaves.map(([path, value]) => [path, unlessControl(value)])) }];
}

function guardUnset(name: string, operand: unknown): Document[] {
  const paths: unknown[] = Array.isArray(operand) && operand.length > 0 ? operand : [operand];
  for (const path of paths) {
    checkPath(name, path);
    checkNotKept(name, path);
  }
  return [{ $unset: paths }];
}

function guardProject(name: string, fields: unknown): Document[] {
  const leaves = leavesOf(name, fields);
  for (const [path, value] of leaves) if (flagOf(value) !== true) checkNotKept(name, path);

  const excluded = leaves.filter(([, value]) => flagOf(value) === false).map(([path]) => path);
  if (excluded.length > 0) {
    if (leaves.every(([path, value]) => path === '_id' || flagOf(value) === false)) return [{ $unset: excluded }];
    throw optionError(name, 'both keeps and leaves out fields. Use one stage for each.');
  }
  const own = leaves
    .filter(([path]) => !isKept(path))
    .map(([path, value]) => [path, flagOf(value) ?? unlessControl(value)]);
  const unnamed = TRANSACTION_FIELDS.filter((field) => !leaves.some(([path]) => path.split('.')[0] === field));
  return [{ $project: Object.fromEntries([...[...KEPT_FIELDS, ...unnamed].map((field) => [field, true]), ...own]) }];
}

function guardReplaceRoot(name: string, operand: unknown): Document[] {
  if (!isDocument(operand) || Object.keys(operand).join() !== 'newRoot') {
    throw invalidOption(name, '{ newRoot: … }', operand);
  }
  return guardReplaceWith(name, operand.newRoot);
}

function guardReplaceWith(_name: string, root: unknown): Document[] {
  // The kept fields are merged first so that they stay at the front of the event, and last so that their values win.
  return [{ $replaceWith: { $cond: [IS_CONTROL, '$$ROOT', { $mergeObjects: [KEPT_VALUES, root, KEPT_VALUES] }] } }];
}

/**
 * `$redact` runs on every subdocument and could prune the kept fields, so they are copied aside and restored
 * afterwards. Its expression cannot tell where in the event it is, so the copy is recognised by holding the event's
 * resume token.
 */
function guardRedact(_name: string, expression: unknown): Document[] {
  const isStash = { $eq: [`$${STASH}Token`, '$$ROOT._id'] };
  return [
    { $set: { [STASH]: { [`${STASH}Token`]: '$_id', fields: KEPT_VALUES } } },
    { $redact: { $cond: [{ $or: [IS_CONTROL, isStash] }, '$$KEEP', expression] } },
    { $replaceWith: { $mergeObjects: [`$${STASH}.fields`, '$$ROOT', `$${STASH}.fields`] } },
    { $unset: STASH },
  ];
}

/** Turns the nested form into dotted paths. */
function leavesOf(name: string, fields: unknown): [path: string, value: unknown][] {
  if (!isFields(fields)) throw invalidOption(name, 'an object with one field or more', fields);
  const leaves = Object.entries(fields).flatMap(([key, value]): [string, unknown][] => {
    checkPath(`Each field in ${name}`, key);
    if (!isFields(value)) return [[key, value]];
    return leavesOf(memberName(name, key), value).map(([path, leaf]) => [`${key}.${path}`, leaf]);
  });
  if (new Map(leaves).size < leaves.length) throw optionError(name, 'names one field twice. Remove one of the two.');
  return leaves;
}

function isFields(value: unknown): value is Document {
  return isDocument(value) && Object.keys(value).length > 0 && !isOperators(value);
}

/** Whether `$project` keeps or drops a field. Returns `undefined` if it computes the field. */
function flagOf(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  return kindOf(value) === 'number' ? Number((value as number).toString()) !== 0 : undefined;
}

function unlessControl(expression: unknown): Document {
  return { $cond: [IS_CONTROL, '$$REMOVE', expression] };
}

function isKept(path: string): boolean {
  return KEPT_FIELDS.includes(path.split('.')[0]!);
}

function checkNotKept(name: string, path: string): void {
  if (!isKept(path)) return;
  throw optionError(
    name,
    `would remove or alter ${quote(path)} of the change event, which Tailrace needs. ` +
      "Leave it as it is; the document's own fields are under fullDocument.",
  );
}
