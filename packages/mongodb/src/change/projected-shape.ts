import type { UpdateDescription } from '@tailrace/core';
import { documentOf, elementsOf, embedded, subdocument, type Element } from '@tailrace/core/internal';
import type { CompiledFilter } from '@tailrace/filter';
import { BSON } from 'mongodb';
import { LOSSY, type Shape } from './event.js';

/**
 * The shape for a filter with `project`. The server cannot project an update description, so the event's bytes still
 * hold the fields that `project` leaves out, and they are removed here.
 */
export function projectedShape(filter: CompiledFilter): Shape {
  return {
    projectUpdate: (update) => filter.projectUpdate(update),
    elementsOf: (bytes) =>
      elementsOf(bytes).map((element) => (element.name === 'updateDescription' ? project(filter, element) : element)),
  };
}

/** A field that the projection keeps whole keeps its original bytes, since decoding and encoding it could change it. */
function project(filter: CompiledFilter, { name, value }: Element): Element {
  const typed = BSON.deserialize(value, { ...LOSSY, promoteValues: false }) as UpdateDescription;
  const { updatedFields, ...rest } = filter.projectUpdate(typed);
  const fields = elementsOf(subdocument(elementsOf(value), 'updatedFields') ?? documentOf([])).flatMap((field) => {
    if (!Object.hasOwn(updatedFields, field.name)) return [];
    const [kept, whole] = [updatedFields, typed.updatedFields].map((from) =>
      BSON.serialize(new Map([[field.name, from[field.name]]])),
    );
    return Buffer.compare(kept!, whole!) === 0 ? [field] : elementsOf(kept!);
  });
  const others = elementsOf(BSON.serialize(rest));
  return embedded(name, documentOf([embedded('updatedFields', documentOf(fields)), ...others]));
}
