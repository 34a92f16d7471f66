import { BsonType, elementsOf, subdocument, type Element } from '@tailrace/core/internal';

/** A path and the value that a document has there. The value is `undefined` if the document has no such field. */
export type FieldValue = readonly [path: string, value: Element | undefined];

const isWithin = (path: string, parent: string) => path === parent || path.startsWith(`${parent}.`);

/** The fields of the document key after this update. The event's `documentKey` has their values from before it. */
export function keyAfterUpdate(event: readonly Element[]): FieldValue[] {
  const description = elementsOf(subdocument(event, 'updateDescription')!);
  const membersOf = (field: string) =>
    description.flatMap(({ name, value }) => (name === field ? elementsOf(value) : []));
  const writes = [
    ...membersOf('updatedFields').map((field): FieldValue => [field.name, field]),
    ...membersOf('removedFields').map(({ value }): FieldValue => [
      value.toString('utf8', 4, value.length - 1),
      undefined,
    ]),
  ];
  return elementsOf(subdocument(event, 'documentKey')!).flatMap((field): FieldValue[] => {
    const { name } = field;
    const whole = writes.find(([path]) => isWithin(name, path));
    if (whole) return [[name, descend(whole[1], name.split('.').slice(whole[0].split('.').length))]];
    const parts = writes.filter(([path]) => isWithin(path, name));
    return parts.length > 0 ? parts : [[name, field]];
  });
}

export function hasValues(document: Buffer, values: readonly FieldValue[]): boolean {
  return values.every(([path, expected]) => {
    const actual = valueAt(document, path);
    return actual && expected
      ? actual.type === expected.type && actual.value.equals(expected.value)
      : actual === expected;
  });
}

/** Does not descend into arrays, since a shard key's path never goes through one. */
export function valueAt(document: Buffer, path: string): Element | undefined {
  const [first, ...rest] = path.split('.');
  const field = elementsOf(document).find(({ name }) => name === first);
  return descend(field, rest);
}

function descend(element: Element | undefined, names: readonly string[]): Element | undefined {
  if (names.length === 0) return element;
  return element?.type === BsonType.document ? valueAt(element.value, names.join('.')) : undefined;
}
