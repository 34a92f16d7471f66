import { elementsOf, type UpdateDescription } from '@tailrace/core';
import type { CompiledFilter } from '@tailrace/filter';
import { BSON } from 'mongodb';
import type { Shape } from './build-change.js';

/** The server cannot project an update description, so its bytes still hold what `project` leaves out. */
export function projectedShape(filter: CompiledFilter): Shape {
  return {
    projectUpdate: (update) => filter.projectUpdate(update),
    elementsOf: (bytes) =>
      elementsOf(bytes).flatMap((element) => {
        if (element.name !== 'updateDescription') return [element];
        const typed = BSON.deserialize(element.value, { promoteValues: false, bsonRegExp: true }) as UpdateDescription;
        return elementsOf(BSON.serialize({ updateDescription: filter.projectUpdate(typed) }));
      }),
  };
}
