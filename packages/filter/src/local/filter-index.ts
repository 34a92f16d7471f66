import type { Document } from '@tailrace/core';
import { keysAt } from '../live/equalities.js';
import { POST_IMAGE, PRE_IMAGE } from '../stream/event-fields.js';
import type { Plan } from '../stream/plan.js';
import { isDocument } from '../values/kind.js';
import type { LocalFilter } from './local-filter.js';
import { concerns, lacksImage, select } from './select.js';

const NONE: readonly never[] = [];
const MATCHES_NOTHING = () => false;

/**
 * Finds the filters that may select an event. The work grows with the number of shapes and of filters found, but not
 * with the filters whose equalities the event does not meet.
 */
export class FilterIndex<T> {
  readonly #shapes = new Map<string, ShapeIndex<T>>();

  add(filter: LocalFilter, value: T): void {
    const shape = this.#shapes.get(filter.shape) ?? new ShapeIndex(filter.plan);
    this.#shapes.set(filter.shape, shape);
    shape.add(filter, value);
  }

  /** Calls `visit` once with the value of each filter that may select the event, or that lacks an image for it. */
  forEachCandidate(event: Document, visit: (value: T) => void): void {
    for (const shape of this.#shapes.values()) for (const value of shape.candidates(event)) visit(value);
  }
}

/** The filters of one shape. They have equalities on the same paths. */
class ShapeIndex<T> {
  readonly #plan: Plan;
  readonly #all: T[] = [];
  readonly #byPath = new Map<string, Map<string, T[]>>();

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  add({ equalities }: LocalFilter, value: T): void {
    this.#all.push(value);
    for (const { path, keys } of equalities) {
      const byKey = this.#byPath.get(path) ?? new Map<string, T[]>();
      this.#byPath.set(path, byKey);
      for (const key of keys) if (!byKey.get(key)?.push(value)) byKey.set(key, [value]);
    }
  }

  candidates(event: Document): readonly T[] {
    const plan = this.#plan;
    if (!concerns(plan, event.operationType)) return NONE;
    // Some events go to every filter whatever its values are, such as a delete without a pre-image.
    if (select(plan, event, MATCHES_NOTHING) !== 'drop' || lacksImage(plan, event)) return this.#all;
    if (!plan.where) return NONE;
    const [after, before] = [event[POST_IMAGE], event[PRE_IMAGE]];
    if (event.operationType === 'delete') return this.#mayMatch(before);
    // An update can lack its document here only if it does not touch what the filters ask for.
    if (event.operationType === 'update' && !after) return NONE;
    return before ? union([this.#mayMatch(after), this.#mayMatch(before)]) : this.#mayMatch(after);
  }

  /** For `{ status, tenant }`, it goes by the path at which the document leaves the fewest filters. */
  #mayMatch(document: unknown): readonly T[] {
    if (!isDocument(document)) return this.#all;
    let fewest: readonly T[] = this.#all;
    for (const [path, byKey] of this.#byPath) {
      const keys = keysAt(document, path);
      const found = keys && union(keys.map((key) => byKey.get(key) ?? NONE));
      if (found && found.length < fewest.length) fewest = found;
    }
    return fewest;
  }
}

function union<T>(lists: readonly (readonly T[])[]): readonly T[] {
  const distinct = lists.length > 1 ? [...new Set(lists)] : lists;
  return distinct.length === 1 ? distinct[0]! : [...new Set(distinct.flat() as T[])];
}
