import { TailraceError, type Document, type Filter } from '@tailrace/core';
import { invalidOption, isPlainObject, nearNames, quote } from '@tailrace/core/internal';
import { discriminatorKeyOf, siblingsOf } from '../discriminators.js';
import { describeModel, type AnyModel } from '../model.js';
import { selectFlagsOf, type SelectFlag } from '../mongoose-internals/select-flags.js';
import { castWhere, explained, withoutAliases } from './cast.js';
import { deepCopy } from './copy.js';
import { withSelectFlags } from './projection.js';

/** A model, with the options of `fromModel`. */
export interface Settings {
  readonly model: AnyModel;
  readonly hydrate: boolean;
  readonly include: readonly string[];
}

type Selection = Pick<Filter, 'where' | 'project' | 'collation'>;

/**
 * Applies the schema to the options of a filter or of a live query, and keeps their other options. It adds no empty
 * option, so a filter that the schema does not affect is stored as it would be without the model. `prefix` is for messages.
 */
export function withSchema<T extends Selection>(settings: Settings, options: T, prefix: string): T {
  const { model } = settings;
  const { where: givenWhere = {}, project: givenProject = {}, ...others } = options;
  const { collation = model.schema.get('collation') } = options;
  const where = castWhere(model, `${prefix}where`, givenWhere);
  const project = projectOf(settings, `${prefix}project`, givenProject);
  return {
    ...others,
    ...(Object.keys(where).length > 0 && { where }),
    ...(Object.keys(project).length > 0 && { project }),
    ...(collation && { collation }),
  } as T;
}

function projectOf({ model, include }: Settings, name: string, project: unknown): Document {
  if (!isPlainObject(project)) throw invalidOption(name, 'an object such as { total: 1 }', project);
  const mongooseStyle = Object.keys(project).find((path) => /^[+-]/.test(path));
  if (mongooseStyle !== undefined) {
    const advice =
      "Write { total: 0 } to leave a field out, and fromModel(Model, { include: ['secret'] }) to get a hidden one.";
    throw new TailraceError('INVALID_OPTIONS', `${name} cannot have ${quote(mongooseStyle)}. ${advice}`);
  }
  const own = explained(model, name, () => withoutAliases(model, deepCopy(project)));
  const key = discriminatorKeyOf(model);
  const flags = [...selectFlagsOf(model.schema), ...hiddenOfSiblings(model)].filter(
    ([path]) => path !== key && !include.includes(path),
  );
  if (key === undefined) return withSelectFlags(own, flags);
  // Without the key, nothing says which model a document belongs to.
  if (!own[key]) delete own[key];
  return withSelectFlags(own, [...flags, [key, true]]);
}

/** A change that does not say whose document it is of may have another discriminator's fields in its `update`. */
function hiddenOfSiblings(model: AnyModel): SelectFlag[] {
  return siblingsOf(model)
    .flatMap(({ schema }) => selectFlagsOf(schema))
    .filter(([path, isSelected]) => !isSelected && model.schema.pathType(path) === 'adhocOrUndefined');
}

export function checkInclude(model: AnyModel, include: unknown): string[] {
  if (!Array.isArray(include) || !include.every((path) => typeof path === 'string')) {
    throw invalidOption('include', "a list of paths, such as ['passwordHash']", include);
  }
  const hidden = new Set(selectFlagsOf(model.schema).flatMap(([path, isSelected]) => (isSelected ? [] : [path])));
  const stray = include.find((path) => !hidden.has(path));
  if (stray === undefined) return [...include];
  const [near] = nearNames(stray, hidden);
  const problem = `include names ${quote(stray)}, which is not a path with select: false in ${describeModel(model)}.`;
  throw new TailraceError('INVALID_OPTIONS', `${problem} ${near ? `Did you mean ${quote(near)}?` : 'Leave it out.'}`);
}
