import type { Document } from '@tailrace/core';
import type { AnyModel } from '../model.js';

/**
 * A path in a cast query whose first field the model cannot have written, such as a misspelt one or the virtual `id`. `find`
 * would show that mistake at once with an empty result, whereas a subscription just stays quiet.
 */
export function unknownPathIn(model: AnyModel, where: Document): string | undefined {
  if (model.schema.get('strict') === false) return undefined;
  const schemas = [model, ...Object.values(model.discriminators ?? {})].map(({ schema }) => schema);
  const isStored = (field: string) => schemas.some((schema) => ['real', 'nested'].includes(schema.pathType(field)));
  return pathsIn(where).find((path) => !isStored(path.split('.', 1)[0]!));
}

function pathsIn(where: Document): string[] {
  return Object.entries(where).flatMap(([key, value]) => {
    if (['$and', '$or', '$nor'].includes(key)) return (value as Document[]).flatMap(pathsIn);
    return key.startsWith('$') ? [] : [key];
  });
}
