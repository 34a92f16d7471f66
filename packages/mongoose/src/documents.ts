// Turns what the source delivers into what the model's own calls would give.

import type { Change, Document } from '@tailrace/core';
import { convertBson, type BsonClasses } from '@tailrace/mongodb';
import { modelOfDocument, type Discriminator } from './discriminators.js';
import type { AnyModel } from './model.js';
import { initDocument } from './mongoose-internals/init-document.js';
import { deepCopy } from './query/copy.js';
import { projectionToHydrate } from './query/projection.js';

/** Each step is absent if there is nothing to do for it. */
export interface Conversion {
  /** Mongoose's BSON library, if the source makes its values with another. */
  readonly bson?: BsonClasses | undefined;
  readonly discriminator?: Discriminator | undefined;
  readonly hydrate?: ((document: Document) => Document) | undefined;
}

const WITH_VALUES = ['id', 'documentKey', 'document', 'before', 'update'] as const;
const IMAGES = ['document', 'before'] as const;

/** `project` is the projection that the source has applied. Each call gives a new document, which shares nothing. */
export function hydratorOf(model: AnyModel, project: Document | undefined): (document: Document) => Document {
  const projection = projectionToHydrate(project);
  // The base model could choose the discriminator itself, but it would then hide the fields that `include` names.
  return (document) => initDocument(modelOfDocument(model, document), deepCopy(document), projection);
}

/**
 * Alters the change in place, because the codec knows a change by its identity. Tailrace puts the fields back before it
 * gives the change to another call, so a retry gets a new hydrated document and not one that counts as saved.
 */
export function convertChange<C extends Change>(change: C, { bson, discriminator, hydrate }: Conversion): C {
  const fields: Document = change;
  if (bson) for (const name of WITH_VALUES) fields[name] = convertBson(fields[name], bson);
  for (const name of IMAGES) {
    if (fields[name] === undefined) continue;
    if (discriminator && isAnothers(fields[name], change, name, discriminator)) fields[name] = undefined;
    else if (hydrate) fields[name] = hydrate(fields[name]);
  }
  return change;
}

/** Only an image that `where` has not matched can be another model's: that after a `leave`, and that before a change. */
function isAnothers(image: Document, { type }: Change, name: string, discriminator: Discriminator): boolean {
  return (name === 'before' || type === 'leave') && !discriminator.owns(image);
}
