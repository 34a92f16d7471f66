import type { Document, UpdateDescription } from '@tailrace/core';
import { bsonClassOf, isDocument } from '../values/kind.js';
import type { FieldTree, Projection } from './parse-projection.js';

/**
 * Where a path lies in a projection. `'listed'` means at or under a listed path. Otherwise these are the trees of the
 * listed paths below it, and an empty list means that the projection does not mention it.
 */
type Place = 'listed' | readonly FieldTree[];

const HIDDEN = Symbol('hidden');
const INDEX = /^\d+$/;

/** Projects an update's description. It may be partial, because the user's pipeline may have removed parts of it. */
export function projectUpdate({ keeps, tree }: Projection, update: Partial<UpdateDescription>): UpdateDescription {
  // A description does not say whether a number in a path is an index or a name, so both readings count.
  const placeOf = (path: string) =>
    path.split('.').reduce<Place>((place, part, depth) => enter(place, part, depth > 0 && INDEX.test(part)), [tree]);
  const shows = (path: string) => isVisible(placeOf(path), keeps);

  const updated: [string, unknown][] = [];
  const removedFields = (update.removedFields ?? []).filter(shows);
  for (const [path, value] of Object.entries(update.updatedFields ?? {})) {
    const projected = projectValue(value, placeOf(path), keeps);
    if (projected !== HIDDEN) updated.push([path, projected]);
    // A scalar has replaced a subdocument whose fields the projection keeps, so those fields are now gone.
    else if (shows(path) && !INDEX.test(path.split('.').at(-1)!)) removedFields.push(path);
  }
  return {
    updatedFields: Object.fromEntries(updated),
    removedFields,
    truncatedArrays: (update.truncatedArrays ?? []).filter(({ field }) => shows(field)),
  };
}

function enter(place: Place, name: string, mayBeIndex: boolean): Place {
  if (place === 'listed') return place;
  const trees = mayBeIndex ? [...place] : [];
  for (const tree of place) {
    const child = tree.get(name);
    if (child === true) return 'listed';
    if (child) trees.push(child);
  }
  return trees;
}

function isVisible(place: Place, keeps: boolean): boolean {
  return place === 'listed' ? keeps : !keeps || place.length > 0;
}

function projectValue(value: unknown, place: Place, keeps: boolean): unknown {
  if (!isVisible(place, keeps)) return HIDDEN;
  if (place === 'listed' || place.length === 0) return value;
  if (Array.isArray(value)) {
    return value.map((item) => projectValue(item, place, keeps)).filter((item) => item !== HIDDEN);
  }
  const fields: unknown = bsonClassOf(value) === 'DBRef' ? (value as Document).toJSON() : value;
  if (!isDocument(fields)) return keeps ? HIDDEN : value;
  return Object.fromEntries(
    Object.entries(fields)
      .map(([name, field]) => [name, projectValue(field, enter(place, name, false), keeps)])
      .filter(([, field]) => field !== HIDDEN),
  );
}
