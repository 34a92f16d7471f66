import type { Change, Document } from '@tailrace/core';
import { valueKey } from '@tailrace/core/internal';
import type { AnyModel } from './model.js';
import { castWhere } from './query/cast.js';

/** What tells a discriminator's documents from the others in its collection. */
export interface Discriminator {
  readonly key: string;
  /** Whether the document has the discriminator's value under that key. */
  readonly owns: (document: Document) => boolean;
}

const known = new WeakMap<AnyModel, Discriminator | undefined>();

/** Gives `undefined` for a model that is not a discriminator. */
export function discriminatorOf(model: AnyModel): Discriminator | undefined {
  if (!known.has(model)) {
    const key = model.schema.get('discriminatorKey')!;
    // Mongoose adds a discriminator's condition to each of its queries.
    const value: unknown = castWhere(model, 'The discriminator', {})[key];
    const text = valueKey(value);
    known.set(
      model,
      value === undefined ? undefined : { key, owns: (document) => valueKey(valueAt(document, key)) === text },
    );
  }
  return known.get(model);
}

/** The key may be a path, such as `'meta.kind'`. */
function valueAt(document: Document, path: string): unknown {
  return path.split('.').reduce<Document | undefined>((value, name) => value?.[name], document);
}

/** The models that share a discriminator's collection and base. */
export function siblingsOf(model: AnyModel): AnyModel[] {
  const base = model.baseModelName === undefined ? undefined : model.db.models[model.baseModelName];
  return Object.values(base?.discriminators ?? {}).filter((each) => each !== model);
}

/** The key of a discriminator, or of a model that has discriminators. */
export function discriminatorKeyOf(model: AnyModel): string | undefined {
  const [first = model] = Object.values(model.discriminators ?? {});
  return discriminatorOf(first)?.key;
}

/** The discriminator of `base` that the document belongs to, or else `base`. */
export function modelOfDocument(base: AnyModel, document: Document): AnyModel {
  return Object.values(base.discriminators ?? {}).find((each) => discriminatorOf(each)?.owns(document)) ?? base;
}

/**
 * Whether this is an update of a document that belongs to another model, and did before. Without exact images, the source
 * sends a `leave` for every document that does not match, if the update touches a field of `where`.
 */
export function isOfAnotherModel(change: Change, discriminator: Discriminator): boolean {
  const { type, document, update } = change;
  const { key } = discriminator;
  if (type !== 'leave' || !document || !update || discriminator.owns(document)) return false;
  return ![...Object.keys(update.updatedFields), ...update.removedFields].some((path) =>
    `${key}.`.startsWith(`${path}.`),
  );
}
