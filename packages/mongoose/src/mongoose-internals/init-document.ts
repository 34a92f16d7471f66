// `Model.hydrate(document, projection)` applies the projection again, and in early releases of Mongoose 8 that turns an
// array of subdocuments into an object, which `save` then stores. So this makes a document the way a query does, with
// options of the constructor that Mongoose does not document. test/hidden-fields.test.ts compares the result with `find`.

import type { Document } from '@tailrace/core';
import type { AnyModel } from '../model.js';

/** Hydrates a document that `projection` has shaped already. */
export function initDocument(model: AnyModel, document: Document, projection: Document | undefined): Document {
  if (!projection) return model.hydrate(document);
  return new model(undefined, { ...projection }, { skipId: true, isNew: false, willInit: true }).init(document);
}
