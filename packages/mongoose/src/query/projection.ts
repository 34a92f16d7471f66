import type { Document } from '@tailrace/core';
import { isPlainObject } from '@tailrace/core/internal';
import type { SelectFlag } from '../mongoose-internals/select-flags.js';

type Entry = [path: string, flag: unknown];

const isWithin = (path: string, parent: string) => path === parent || path.startsWith(`${parent}.`);
const isFlag = (value: unknown) => value === 0 || value === 1 || typeof value === 'boolean';

/**
 * The user's projection with the schema's `select` options applied, as `find` applies them. One that keeps fields also
 * keeps those with `select: true`, and any other also leaves out those with `select: false`.
 */
export function withSelectFlags(project: Document, flags: readonly SelectFlag[]): Document {
  const entries = flatten(project, '');
  const keeps = keepsFields(entries);
  const listed = entries.filter(([, flag]) => isFlag(flag) && Boolean(flag) === keeps).map(([path]) => path);
  const added = flags
    .filter(([path, isSelected]) => isSelected === keeps && !entries.some(([named]) => named === path))
    .map(([path]) => path);
  // The server refuses a path beside its parent.
  const all = [...listed, ...added];
  const isCovered = (path: string, others: readonly string[]) =>
    others.some((other) => other !== path && isWithin(path, other));
  return Object.fromEntries([
    ...entries.filter(([path]) => !isCovered(path, added)),
    ...added.filter((path) => !isCovered(path, all)).map((path) => [path, Number(keeps)]),
  ]);
}

/**
 * What to tell Mongoose of a flat projection when it hydrates. It would otherwise give the missing fields their defaults, and `save`
 * would write those over the stored values.
 */
export function projectionToHydrate(project: Document = {}): Document | undefined {
  const entries = Object.entries(project).filter(([, flag]) => isFlag(flag));
  if (entries.length === 0) return undefined;
  return { ...(keepsFields(entries) && { _id: 1 }), ...Object.fromEntries(entries) };
}

/** `_id` may have the other flag than the rest, so it decides only if it is alone. */
function keepsFields(entries: readonly Entry[]): boolean {
  const flags = entries.filter(([, flag]) => isFlag(flag));
  return Boolean((flags.find(([path]) => path !== '_id') ?? flags[0])?.[1]);
}

function flatten(project: Document, prefix: string): Entry[] {
  return Object.entries(project).flatMap(([name, value]): Entry[] => {
    const keys = isPlainObject(value) ? Object.keys(value) : [];
    const isNested = keys.length > 0 && !keys.some((key) => key.startsWith('$'));
    return isNested ? flatten(value, `${prefix}${name}.`) : [[prefix + name, value]];
  });
}
