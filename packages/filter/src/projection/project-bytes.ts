// Projects BSON without decoding it, so that every value that is kept stays exactly as the server sent it.

import { BsonType, documentOf, elementsOf, embedded, type Element } from '@tailrace/core/internal';
import { POST_IMAGE, PRE_IMAGE } from '../stream/event-fields.js';
import type { FieldTree, Projection } from './parse-projection.js';

/** Projects the images of a change event as the server's `$project` or `$unset` would. */
export function projectImages({ keeps, tree }: Projection, event: Buffer): Buffer {
  return documentOf(
    elementsOf(event).map((element) => {
      const isImage = (element.name === POST_IMAGE || element.name === PRE_IMAGE) && element.type === BsonType.document;
      return isImage ? projectElement(element, tree, keeps)! : element;
    }),
  );
}

/** Gives `undefined` if the element is left out. `place` is what the projection lists at or under the element. */
function projectElement(element: Element, place: FieldTree | true | undefined, keeps: boolean): Element | undefined {
  const { type, name, value } = element;
  if (place === true) return keeps ? element : undefined;
  if (place && type === BsonType.document) {
    const fields = elementsOf(value).flatMap((field) => projectElement(field, place.get(field.name), keeps) ?? []);
    return embedded(name, documentOf(fields));
  }
  if (place && type === BsonType.array) {
    const items = elementsOf(value).flatMap((item) => projectElement(item, place, keeps) ?? []);
    return embedded(name, documentOf(items.map((item, index) => embedded(String(index), item.value, item.type))), type);
  }
  return keeps ? undefined : element;
}
